pdconv-stacks(7)

# NAME

pdconv-stacks - how pdconv builds callchains, inline frames and source lines

# DESCRIPTION

A sample's *callchain* is leaf first. It starts with what the kernel recorded,
and its user part may come from one of the sources below. Where there is no
chain at all, it holds the sampled address alone.

*--call-graph fp*
	The addresses as recorded; on AArch64 and PowerPC see *THE LINK REGISTER*.

*--call-graph dwarf*
	The stack dump is unwound; see *UNWINDING*. A sample whose recorded chain
	already has user frames keeps those instead.

*--call-graph lbr*
	The sampled address, then the address of each call on the hardware's call
	stack. A sample in the kernel starts with the kernel's frames and the first
	user address, or else the target of the newest call. Chains are not
	stitched across samples.

Deferred callchains
	The kernel writes the user part when the thread returns to user mode, and
	it is joined to every sample that waits for it. Samples stay in time
	order: past 1 MiB, the records that wait go to a file in *$TMPDIR*.

simpleperf's callchain records
	A joined chain adds the frames that its sample lacks.

A caller in user mode is named by its call: where a call that never returns ends a
function, the return address counts as that function's, and not, as in perf, as the
next one's. A signal trampoline that starts just where a function ends is told
from that by the code, so an embedded *-g* capture may need *--symfs* for it.

Deferred callchains were tested on constructed captures only.

Output as *perf* or *records* keeps chains and dumps as they were recorded. With
*--embed-symbols* it has the chains that this page describes instead, so that
reading it needs no files.

# THE LINK REGISTER

The kernel follows frames, and the sampled function may have none: it is a leaf,
or is in its prologue or epilogue. Its caller is then in the link register, which
at other times holds an address that is spent. The function's call frame
information says which it is.

AArch64
	*perf record -g* records the register beside the chain. It is inserted if
	the chain lacks that caller. Native perf also inserts it at other times.

PowerPC
	The chain has both the register and the slot where it may have been saved.
	The one that is spent, stale or a repeat is dropped, as are the zeros in
	the kernel's own part. While an epilogue has dropped the frame but not yet
	restored the register, the caller is in neither, and stays missing.

Without call frame information, the register is a caller if it points into
another function. A warning counts the stacks that a missing file leaves in
doubt, if they are over 1%. *--no-symbols* gives the chains as recorded.

pdconv 0.1.0 embedded *-g* chains as recorded, so they are mended on reading.
A caller that is inserted then may have no name without *--symfs*.

# UNWINDING

Any host unwinds any of these machines, in either byte order, and also after the
capture has been normalized. A 32-bit program on a 64-bit x86, Arm or PowerPC
kernel is unwound as such.

[[ *Architecture*
:[ *Tested on real captures*
|  x86-64
:  against perf script; of Node and Python; with precise samples
|  i386
:  of a 32-bit program on an x86-64 kernel
|  AArch64, Arm
:  against the source of programs by gcc and clang, with and without tables
|  s390x
:  against that machine's own perf, and the source
|  PowerPC 32 and 64, RISC-V 64
:  against the source

Each step is by the first of these that applies. They come from the files that
supply the symbols, so a file of another build is never used. *--no-symbols*
turns unwinding off.

Signal frames
	The registers are read as the kernel saves them, so the vdso's file is not
	needed. A handler on a stack of its own leaves the interrupted stack out of
	the dump: the chain then ends with the interrupted function.

The code itself, on Arm and AArch64
	*.ARM.exidx* holds only where a function calls, and some compilers' DWARF is
	no better. So a sample in a prologue or epilogue is unwound by following
	the instructions to the return. A function that has no table at all, as is
	usual for C on 32-bit Arm, is followed likewise, or from its start. The
	result counts only if it leads to just after a call.

Call frame information
	*.eh_frame*, *.debug_frame* or *.ARM.exidx*, chosen for each address.
	AArch64's signatures are removed from return addresses.

PLT stubs
	Those that the linker has not described have no frame.

Frame pointers
	JIT code, cgo, assembly and a vdso without its file are passed by frame
	pointer, or PowerPC's and s390x's back chain. The record must lie further
	up in the dump, and either lead to just after a call or to another such
	record. A leaf without a record is left by the link register or the top of
	the stack, and so is a thunk like those of *python -X perf*. This is a
	guess: code that leaves the frame pointer alone hides its callers up to the
	next that uses it. No guess is made in any other file that is missing.
	*pdconv info* counts these stacks, and so does the JSON summary, as
	*frame_pointer_stacks*, if there are any.

A precise sample (*:p*) can have its registers from after the sampled
instruction. Its chain still starts at that instruction. After an x86 *ret* the
return address is no longer in the dump, so the caller is that of an earlier
sample whose two innermost frames lay at the same place and returned to the same
address; its line may be that of another call in the same function.

As in perf, the *ip* of an unwound caller is its return address less one, which
lies inside the call. Unlike in perf, a stack is not cut at 127 frames.

A stack that cannot be followed to its end keeps the frames that it has. The JSON
summary counts such stacks by cause under *unfinished_stacks*, and a warning
names the commonest cause if they are over 1% of the stacks.

*dump_too_short*
	The stack is deeper than the dump. Record with *--call-graph dwarf,65528*.

*no_dump*
	The kernel could copy nothing, as during an exec or an exit. Some Arm kernels
	before 3.13 say so of a full dump, so theirs are unwound anyway.

*no_file*
	The next rule is in a file that was not found. *pdconv info* says why; pass
	*--symfs*.

*no_rule*
	The code has no call frame information, and no plausible frame pointer.

*no_register*
	A rule needs a register that was not recorded, or was saved outside the
	dump.

*bad_rule*
	A rule is malformed, branches, reads below the stack pointer, or leads to
	no older frame.

*unmapped*
	A return address lies in no code. It is left out.

*unknown_arch*
	The architecture is none of the above.

*no_arch*
	Nothing tells the architecture; see below.

*no_deferred*
	The record with the deferred user part was lost, or recording ended first.

*returned*
	A precise sample is at a *ret*, and no earlier one tells the caller.

# THE ARCHITECTURE

A killed recording and an old pipe have no architecture in their header. The set
of sampled registers then tells x86-64, AArch64 and s390x. For the stacks of any
other, the first mapped program whose file is found tells it. *--arch* overrides
all of these. *pdconv info* says which was used, and the JSON summary has it as
*assumed_arch*.

# INLINE FRAMES AND SOURCE LINES

*--inline*
	Before each frame, adds the functions that were inlined at its address,
	innermost first. They have the same *ip* and *"inlined": true*. The
	sample's own *symbol* remains the function that holds the code. A C++
	function that has no linkage name is named with its scopes, as in
	_main::{lambda}::operator()_, where *addr2line* has just _operator()_.

*--srcline*
	Gives frames a *file* and a *line*. With *--inline*, the line of a frame
	is where it calls the one before; without, it is the innermost line at the
	address. CSV and sheets gain the columns *srcline* (as in perf,
	_name.c:12_), *file* (the whole path) and *line* for the sampled address.

The fields *srcline*, *file* and *line* in *--fields*, and the sort key *srcline*,
work without *--srcline*.

A caller's line is that of its call, not of the instruction after it. The answers
are those of *addr2line -i*, found once for each address in the DWARF of a
program, a library, a vmlinux file, a module's *.text*, or a separate debug file.
Compressed sections, *.dwo* files and files shared by *dwz*(1) are read, and with
elfutils 0.191 a *.dwp* file beside the one with the debug information. Split debug
information that cannot be read gets a warning. A frame that debug information does
not cover stays as it is.

Of a *.debug_info*, *.debug_str* or *.debug_line* that zlib compressed from 16 MiB
or more, only the parts that the samples lead to stay in memory. It is still read
through once, and a warning says if it is damaged. With zstd, and in a module, a
section is unpacked whole.

Functions that the linker discarded (*--gc-sections*) lend no lines to the code
that stays, as in *llvm-addr2line* and unlike GNU's. The files that
*perf inject --jit* writes have lines up to each function's last entry, where perf
ends their table.

*--embed-symbols* stores these answers in the capture if the options are given
with it.

# EXAMPLES

Fold the DWARF stacks of another machine, with inline frames:

	pdconv perf.data --symfs rootfs --inline -o stacks.folded

Find the hottest lines:

	pdconv report perf.data --sort srcline

See why stacks stop short:

	pdconv perf.data -f json | jq .summary.unfinished_stacks

# SEE ALSO

*pdconv*(1), *pdconv-formats*(5), *perf-record*(1), *addr2line*(1)
