pdconv-html(5)

# NAME

pdconv-html - the HTML page that pdconv writes

# SYNOPSIS

*pdconv* _INPUT_... *-o* _OUT_.html++
*pdconv report* _INPUT_ [_options_] *-o* _OUT_.html++
*pdconv diff* _BASE_ _NEW_ [_options_] *-o* _OUT_.html

# DESCRIPTION

The page is one file that can be mailed, attached to a ticket or kept by CI. It
needs a browser with JavaScript from 2023 or later, and no network: its
Content-Security-Policy lets it load nothing and run only its own script. Names
from the capture are always shown as text. It follows the system's light or dark
theme.

Like the capture, it holds the host's name, the command that was recorded, and
the names of threads, objects and functions. With several inputs it has their paths.

Filters such as *--comm* and *--time*, and symbol options such as *--symfs* and
*--inline*, apply as they do to any output. Everything is weighted by period, and
different events are never added up.

# A CAPTURE

*Heading*
	The machine, every warning, and the samples, cost and duration of the
	selection. With several events, a list chooses the one that the page shows.
	The cost of cpu-clock, task-clock and offcpu-time is a time, and that of other
	events a count. The date is the file's unless the capture has its own.

*Activity*
	Cost over time, in at most about 200 slices, with the six busiest groups of
	threads in colours of their own. Time counts from the capture's first sample.
	For cpu-clock and task-clock the height is the number of busy CPUs; for
	offcpu-time it is the length of the waits that are dated in the slice; and for
	other events it is their rate. Samples without a time are left out of the chart
	and, as by *--time*, of any selection of time.

*Flame graph*
	See below.

*Top functions*
	_Self_ and _Total_ are those of *pdconv report --children --sort symbol,dso*.
	With *--symbol* the page has only the samples that fell in those functions, so
	Total lacks their callees, which that report counts.
	An address without a symbol has a row with its Self, and a row such
	as [libfoo.so] has the Total of all such addresses in one object.

*Callers and callees*
	A click on a function in a table, or on the link below the graph, lists what
	calls it and what it calls, and marks it in the graph. Each share is of the
	whole selection, and counts a stack once.

*Memory levels*, *Memory accesses*, *Instructions per cycle*, *Counts*
	What *pdconv report* gives with *--mem-mode*, *--ipc* and *--stat*, where the
	capture has what they need, up to 1,000 rows an event. Levels and IPC come
	with a bar chart, in which a pale bar rests on too few samples.

A click on a column's heading sorts a table, and its filter keeps the rows that
contain a text. Long names are cut short on both sides of the function's own; a
click shows the whole. On a narrow screen each row becomes a card.

# SELECTING

Dragging on the activity chart selects whole slices of time, and a click or a tap
selects one. With the keyboard, arrows move the range, Shift and an arrow move its
end, and Escape clears it.

Threads are grouped by name, by process or by thread, in the chart and in the
graph's second row. A click in the legend, or in the list below the chart, adds a
group to the selection or takes it out. Choices made under different groupings
narrow each other, as *--comm*, *--pid* and *--tid* do.

The heading, the graph and the tables follow the selection. The page shows the
filters with which *pdconv report* gives the same shares; other options that made
the page, such as *--off-cpu* or *--symfs*, must be given again. In a selection, the
memory tables lack latencies and data symbols. Counts, and IPC from branches,
stay those of the whole capture and say so.

# SEVERAL INPUTS

Threads can also be grouped and chosen by input and by host. A process or a thread
is of one input, but a name spans them all. The chart lays the inputs over each
other, each from its own first sample, and the duration is that of the longest.

*pdconv report* has no filter by input or host, so the page names the inputs to give
it, unless all will do. It names no report where none has just the selected samples,
as with pid 1 of one input and pid 2 of another when both have both. The pieces of one
recording are listed one by one, and a piece that is read alone lacks the maps, names
and start time of those before it.

# LINKS

The view is kept in the URL after its *#*, also with _file://_. Back undoes a step,
and a reload or a copied link gives the same view. Only the order and the filters
of tables are not kept.

[[ *Key*
:[ *Value*
|  event
:  Its name
|  time
:  _START_,_END_ in elapsed seconds, the end excluded; it grows to whole slices
|  comm, pid, tid, host, input
:  One value; each may be repeated. _ID_@_INPUT_ is a pid or a tid in one input
|  group
:  *pid*, *tid*, *host* or *input*
|  function, dso
:  The function whose callers and callees are shown
|  search
:  The text or pattern
|  invert, base, shares, by-function
:  1 or 0
|  zoom, inverted-zoom
:  Numbers that hold for this page alone

For example, _report.html#time=2,2.5&pid=4242&search=malloc_.

# THE FLAME GRAPH

The top row is the selection, the next the groups of threads, and below each frame
are the functions that it called, in alphabetical order. A frame's width is its
cost with that of its callees. The addresses without a symbol in one object share a
frame such as [libfoo.so]; those in no object are [unknown]. Template arguments are
shortened to <…>, and a narrow frame drops the scope. Pointing at a frame, or a
tap, shows its full name and figures.

With *--inline*, inlined functions have frames of their own, in italics. As in a
report, their code counts in the Self of the function that holds it.

*Invert* starts from the functions in which samples fell, with their callers
below. It keeps the zoom: only the stacks through the zoomed frame are inverted,
and the same holds on the way back.

*Search* marks the frames whose names, in full or as drawn, contain a text in any
case, or match a /regular expression/ or /one like this/i. A tick stands for a match
that is too thin or too deep to draw, and a click on it zooms in. The percentage is
the share of the selection's cost in stacks with a match, each counted once. After
a zoom, the share of the zoomed frame comes first.

[[ *Key*
:[ *Action*
|  Arrows
:  Move to the caller, the widest callee or a neighbour
|  Enter, or a click
:  Zoom to the frame
|  Escape
:  Zoom out
|  /
:  Search

# A REPORT

The page has the report's tables, with all their rows, and its charts.

# A COMPARISON

The page has the filters, thresholds and tables of *pdconv diff* and, if both sides are
captures, a differential flame graph. A saved baseline has no stacks to draw. With
several runs a side, the graph shows the first of each. It always compares period,
also with *--mem-mode* and *--ipc*. Red is worse and blue is better throughout.
The graph also colours cost that the table calls *moved*.

Frames pair by the names on their stacks, whatever the thread or object, and their
colour compares their cost with that of their callees. It fades where there are too
few samples to tell; it is a guide to the eye, and the verdicts are in the table.
Widths are those of the new capture.

*Base widths*
	Draws the base instead, which shows what has gone.

*Compare shares*
	Colours by share of the total instead of by cost, as *--normalize* does.

*By function*
	Colours each frame by the change in its function's own cost, wherever that is
	called from; with *--children*, by its total. The page starts this way, and
	says why, if the two sides' stacks begin at different functions, as when only
	one was unwound up to \_start.

# LIMITS

The page is exact up to 150,000 distinct calls, 2.5 MB of names, and 1.2 million
combinations of thread, slice and stack. Each of the last takes about 5 bytes, or
12 where periods vary. Past those limits it merges whatever is rarest, and says below which share of the capture:

[[ *Merged*
:[ *What is lost*
|  Addresses
:  Their rows. Their cost is in the Self of [libfoo.so].
|  [rare calls]
:  The callers between there and the sampled function. Self stays exact, and so does
   Total for the whole capture. In a selection, a Total that may be too low has a ≥.
|  Slices
:  They become wider.
|  [rare threads]
:  They cannot be selected. Every name and process that is listed stays whole.
|  [rare functions]
:  Their names.

At most 300 rows are drawn below the frame that was zoomed to, and at most three in
which every frame is a sliver.

The data inside the page is not a stored format. Programs should read the JSON of
*pdconv report*, or folded stacks.

# SEE ALSO

*pdconv*(1), *pdconv-report*(1), *pdconv-diff*(1)
