pdconv-html(5)

# NAME

pdconv-html - the HTML page that pdconv writes

# SYNOPSIS

*pdconv* _INPUT_ *-o* _OUT_.html++
*pdconv report* _INPUT_ [_options_] *-o* _OUT_.html++
*pdconv diff* _BASE_ _NEW_ [_options_] *-o* _OUT_.html

# DESCRIPTION

The page is one file that can be mailed, attached to a ticket or kept by CI. It
needs a browser with JavaScript from 2023 or later, and no network: its
Content-Security-Policy lets it load nothing and run only its own script. Names
from the capture are always shown as text. It follows the system's light or dark
theme.

Like the capture, it holds the host's name, the command that was recorded, and
the names of threads, objects and functions.

Filters such as *--comm* and *--time*, and symbol options such as *--symfs* and
*--inline*, apply as they do to any output. Everything is weighted by period, and
different events are never added up.

# A CAPTURE

*Heading*
	The machine, the number of samples, and every warning. With several events,
	a list chooses the one that the page shows.

*Activity*
	Cost over time, in at most 200 slices, with the six busiest thread names in
	colours of their own. Time counts from the capture's first sample. For
	cpu-clock and task-clock the height is the number of busy CPUs, and for other
	events their rate. It is left out if samples have no times.

*Flame graph*
	See below.

*Top functions*
	The first 1,000 rows for each event of *pdconv report --sort symbol,dso*.
	Clicking a function marks it in the flame graph.

*Memory levels*, *Memory accesses*, *Instructions per cycle*, *Counts*
	What *pdconv report* gives with *--mem-mode*, *--ipc* and *--stat*, where the
	capture has what they need. Levels and IPC come with a bar chart, in which a
	pale bar rests on too few samples.

A click on a column's heading sorts a table, and its filter keeps the rows that
contain a text.

# THE FLAME GRAPH

The top row is the whole event, the next the thread names, and below each frame
are the functions that it called, in alphabetical order. A frame's width is its
cost with that of its callees. Inlined functions are in italics. The addresses
without a symbol in one object share a frame such as [libfoo.so]; those in no
object are [unknown]. Template arguments are shortened to <…>; pointing at a
frame shows its full name and figures.

*Invert* starts from the functions in which samples fell, with their callers
below.

*Search* marks the frames whose names contain a text, in any case, or match a
/regular expression/. The percentage beside it is the share of the event's cost
in stacks with a match, each counted once.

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

The page has the tables of *pdconv diff* and, if both sides are captures, a
differential flame graph. A saved baseline has no stacks to draw. With several
runs a side, the graph shows the first of each. It always compares period, also
with *--mem-mode* and *--ipc*.

Frames pair by the names on their stacks, whatever the thread or object. Red
frames cost more than in the base, with their callees, and blue ones less. The
colour fades where there are too few samples to tell; it is a guide to the eye,
and the verdicts are in the table. Widths are those of the new capture. *Base
widths* draws the base instead, which shows what has gone. *Compare shares*
colours by share of the total instead of by cost, as *--normalize* does.

# LIMITS

The page's size follows the number of distinct stacks of names, not of samples.
If the graph would have more than 100,000 frames, the rarest calls are replaced
by a frame named [rare calls], and the page says below which share, at most
0.1%. The last frame of each stack stays, so every function's own cost remains
exact; a search misses the callers that were cut.

At most 300 rows are drawn below the frame that was zoomed to.

The data inside the page is not a stored format. Programs should read the JSON of
*pdconv report*, or folded stacks.

# SEE ALSO

*pdconv*(1), *pdconv-report*(1), *pdconv-diff*(1)
