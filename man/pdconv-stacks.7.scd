pdconv-stacks(7)

# NAME

pdconv-stacks - how pdconv builds callchains, inline frames and source lines

# DESCRIPTION

A sample's *callchain* is leaf first. It starts with what the kernel recorded,
and its user part may come from one of the sources below. Where there is no
chain at all, it holds the sampled address alone.

*--call-graph fp*
	The addresses as recorded.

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

LBR call stacks and deferred callchains were tested on constructed captures only.

# UNWINDING

Any host unwinds any of these machines, in either byte order, and also after the
capture has been normalized. A 32-bit program on a 64-bit x86, Arm or PowerPC
kernel is unwound as such.

[[ *Architecture*
:[ *Tested on*
|  x86-64
:  real captures, against perf script
|  i386
:  real captures of a 32-bit program on an x86-64 kernel
|  s390x
:  a real capture, against that machine's own perf
|  PowerPC 32 and 64
:  real big-endian captures, against the program's source
|  AArch64, Arm, RISC-V
:  constructed captures only

The rules come from *.eh_frame*, or else *.debug_frame*, of the files that supply
the symbols, so a file of another build is never used. *--no-symbols* turns
unwinding off. Frame pointers are not guessed at, and 32-bit Arm's *.ARM.exidx*
is not read: Arm programs need *-g*, and their libraries need debug files.
AArch64's signatures are removed from return addresses. Rules are taken as they
are: where a compiler does not describe prologues and epilogues, as clang 14 does
not for AArch64, a sample inside one can skip or repeat a caller.

As in perf, the *ip* of an unwound caller is its return address less one, which
lies inside the call. Unlike in perf, a stack is not cut at 127 frames.

A stack that cannot be followed to its end keeps the frames that it has. The JSON
summary counts such stacks by cause under *unfinished_stacks*, and a warning
names the commonest cause if they are over 1% of the stacks.

*dump_too_short*
	The stack is deeper than the dump. Record with *--call-graph dwarf,65528*.

*no_dump*
	The kernel could copy nothing, as during an exec or an exit.

*no_file*
	The next rule is in a file that was not found. *pdconv info* says why; pass
	*--symfs*.

*no_rule*
	The code has no call frame information, as is usual for JIT code and common
	for a process's entry point.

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

*no_deferred*
	The record with the deferred user part was lost, or recording ended first.

# INLINE FRAMES AND SOURCE LINES

*--inline*
	Before each frame, adds the functions that were inlined at its address,
	innermost first. They have the same *ip* and *"inlined": true*. The
	sample's own *symbol* remains the function that holds the code.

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
