pdconv-symbols(7)

# NAME

pdconv-symbols - where pdconv finds names, and how a capture carries them

# DESCRIPTION

A capture holds addresses, and the paths of the _objects_ that they lie in:
programs, libraries, the kernel, its modules and JIT code. Names come from
symbols stored in the capture, and else from a file that is known to be the one
that ran. A wrong name is worse than none, so an address without one keeps its
object and offset. Nothing touches the network without *--debuginfod*.

To read a capture away from the machine that made it, either run this there:

	pdconv perf.data --embed-symbols -o portable.data

or bring that machine's files:

	pdconv perf.data --symfs rootfs --kallsyms kallsyms.gz -o out.json

*pdconv info* lists each object with its build id and the source of its symbols,
or the reason why it has none. Other commands give one warning if objects
without symbols have 1% of the samples or more, and another if addresses that no
record maps do. In JSON the status is one of:

[[ *loaded*
:[ It has symbols.
|  *stripped*
:  The right file was found, but has no usable symbols.
|  *wrong_build*
:  The file found has another build id or checksum.
|  *wrong_arch*
:  The file found is for another architecture.
|  *unverified*
:  Nothing shows that the file found is the recorded one.
|  *not_found*
:  No file was found.
|  *disabled*
:  *--no-symbols* was given.
|  *unneeded*
:  No address in it was looked up.

# WHEN A FILE IS USED

If the capture has a build id for the object, any ELF file with that build id is
used, and no other. Captures made with *-z* or *-B*, and pipes, have none; nor do
objects that appear only in callchains. Then:

- A file at the recorded path under *--symfs*, and *--vmlinux*, are used if their
  architecture and byte order fit. They are taken on trust.
- A file elsewhere under *--symfs* is used if it has the object's name, and is the
  only such file whose code has the offset and length of the mapping; but not if
  the capture has a like mapping of that name from another path. Lengths are in
  whole pages, so this too is trust: another build of about that size would fit.
- This host's own file is used if the hostname, kernel release and architecture
  are this host's, the mapping's device, inode and generation (where it can be
  read) are the file's, and the file is not newer than the capture. A file with
  a single link is as new as its status time, since *cp -p* keeps old dates; and
  a capture that was copied since is dated by its samples, where they can tell.
  The files of *perf inject --jit* need only their inode and the capture's date.
- A file named by a debug link is used if it has the build id of the file that
  links to it or, where there is none, the link's checksum.

If the capture gives one path several build ids, as with two containers, only
the rule for this host's own files applies.

Only regular files are opened. A recorded path cannot lead out of *--symfs*,
except by a symbolic link to a file with the right build id.

# WHERE FILES ARE LOOKED FOR

The search stops once it has the code and a full symbol table, or with
*--inline* or *--srcline* the code and debug information. Each absolute path is
tried under *--symfs* and then on this host, and a recorded one also without
_ (deleted)_ at its end.

. The recorded path; on this host, only if it is still the recorded inode.
. perf's build-id cache: *--buildid-dir*, or _~/.debug_. Then _SYMFS/.debug_ and
  _SYMFS_ itself, so an unpacked *perf archive* can be given to either option.
. _/usr/lib/debug/.build-id/XX/REST.debug_, _/usr/lib/debug/PATH.debug_ and
  _/usr/lib/debug/PATH_.
. Whatever is now at the recorded path on this host, and what a running process
  has mapped.
. The name in *.gnu_debuglink*: in the object's folder, in _.debug_ there, and in
  that folder under _/usr/lib/debug_.
. Any file under *--symfs* with the build id, whatever its path. This reads up
  to 500,000 entries of the tree for a program, library or module that was not
  found at all, and otherwise up to 5,000. It follows no links, enters no other
  file systems, and is left out for *--symfs /*.
. Without a build id, a file of the same name in the first 5,000 entries of
  *--symfs*, as in a flat folder of binaries.
. With *--debuginfod*, the servers in *DEBUGINFOD_URLS*.

A file may be compressed with gzip, zstd or xz, up to 1 GiB unpacked; but away from
these paths only a module is found that way, by its name.
Debug sections may be compressed with zlib, or with zstd given elfutils 0.189.

# WHAT IS READ

Functions, variables and assembly labels come from *.symtab* and *.dynsym*. Where
there is no *.symtab*, MiniDebugInfo (*.gnu_debugdata*) takes its place, or in
a Go program (1.2 on) the functions of *.gopclntab*, without their source lines. A
separate debug file is enough by itself for code, though not on ppc64 ELFv1,
whose function descriptors are in the real file.

- A symbol without a size reaches to the next one, or to the end of its section.
- Among aliases the choice is perf's: sized, then global, then local, then the
  fewest leading underscores, then the longest.
- PLT stubs, also a static program's, are _name@plt_ where they have the usual
  layout: not on PowerPC, or from mold, which names them itself.
- Arm's mapping symbols (*$a*, *$d*, *$t*, *$x*) are dropped.
- C++ and Rust names are demangled, without parameters or hash, unless
  *--no-demangle* is given. With *--signatures*, C++ names are as *c++filt* prints
  them, so that overloads stay apart.
- A data address in zero-filled memory past the end of the file gets its
  variable and its program, where perf shows anonymous memory.

## The kernel

The first of these that gives symbols is used:

. *--kallsyms*, a copy of _/proc/kallsyms_ made as root, plain or gzipped. It is
  taken on trust, and may come from another boot. If it is shifted by part of a
  page, or its code is not as long as the recorded kernel's, there is a warning.
. *--vmlinux*. If that is given and does not fit, there is a warning and no names.
. The _kallsyms_ of a *perf record --kcore* directory, or else in a build-id cache.
. simpleperf's kernel-symbol record.
. The running kernel, if its build id matches. Without one, the host must be the
  same, with the reference symbol at the recorded address.
. _/boot/vmlinux-RELEASE_, _/lib/modules/RELEASE/build/vmlinux_,
  _/usr/lib/debug/boot/vmlinux-RELEASE_,
  _/usr/lib/debug/lib/modules/RELEASE/vmlinux_, and the places for any file.

With *--inline* or *--srcline*, a vmlinux goes first. Address randomization is
undone by the reference symbol, *\_text* or *\_stext*, whose address the capture
records. BPF programs and other code made at run time are named by their own
records.

*perf* and *records* output has no place for a *--kcore* directory's files. Without
*--embed-symbols* there is a warning that the kernel's names were left out, and
without *--itrace* one that the code for a hardware trace was.

## Modules

A module takes its names from *--kallsyms*, simpleperf's record or the running
kernel, if that list shows it at its recorded address; in the running kernel it
must also be the same build. Otherwise they come from its file, as _.ko_,
_.ko.xz_, _.ko.zst_ or _.ko.gz_, which covers its *.text* section only. Guest
kernels are looked for as files.

## The vdso

This host's own is used if its build id matches or, without one, if the host is
the same. Otherwise it comes from _/lib/modules/RELEASE/vdso_ or any place that
goes by build id.

## Android

The symbols in simpleperf's FILE and FILE2 features are read: those of libraries,
Java, JIT code and perf maps. They count as embedded. ART's code is in the objects
_[JIT app cache]_ and _[JIT zygote cache]_. The linker's names are demangled behind
their prefix, as in *\_\_dl_soinfo::call_constructors*. Java names that ProGuard
obfuscated stay so.

A library is read from inside its APK under *--symfs*, whether it was recorded as
_base.apk!/lib/arm64-v8a/libapp.so_ or as an offset in _base.apk_. In the first
form, given a build id, the APK may also lie at the top of *--symfs*.

# JIT CODE

Code in anonymous memory or in a memfd is named by the process's jitdump, and else
by its perf map. Either way its object is _[JIT] tid PID_.

[[ *Runtime*
:[ *Jitdump*
:[ *Perf map*
|  Node
:  --perf-prof
:  --perf-basic-prof
|  Python
:  -X perf_jit (3.13)
:  -X perf (3.12)
|  Java
:  -agentpath:libperf-jvmti.so
:  -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit

## Jitdump

A jitdump is read directly, in either byte order; *perf inject* is not needed. It
says when each function was loaded or moved, so a sample gets the name of the code
that was there at its time. It also gives source lines, and unwind data for stack
dumps. The field *offset* is that of the code in the jitdump.

The capture has its path, _jit-PID.dump_, since the runtime maps it. It is looked
for at that path under *--symfs*, at the top of *--symfs*, and on the recording
host, where it must be the recorded inode. One that is cut short or damaged is
read as far as it goes, with a warning.

Record with *perf record -k mono*, or with *pdconv record*, so that the samples have
the jitdump's clock. A jitdump that counts cycles needs perf's default clock
instead. Otherwise its times are taken as they are, unless that puts its first
function before the runtime mapped it or over a second after; then they count from
that moment. A function then also has the samples from before it was loaded, and
a sample at a reused address gets a warning.

## Perf maps

_/tmp/perf-PID.map_ is looked for under *--symfs*, at the top of *--symfs*, and on
the recording host. Each line has a start and a size in hexadecimal, and a name.
A map that ends in the middle of a line, or names under half of its samples, is
used with a warning. A forked process has its own map, and then its parent's.

A map has no times, so the last line that covers an address wins, and what is left
of an earlier line counts as a function by itself. If lines with different names
overlap there is a warning, since earlier samples may have the later name. Nothing
ties a map to a capture but the PID, so embed it before the PID is used again.

# CONTAINERS AND DELETED FILES

While a recorded process runs, on the recording host, its files are also looked
for under its own root, and its perf map under its own PID. A program or library
that has been deleted or replaced is read through _/proc_; a library, only by root.
Each file must have the build id or the inode, like any other. A process that
started after the capture was written is not the recorded one.

*pdconv record* does this as it records, so its captures outlast the container.
Otherwise, once the container is gone, pass its files as *--symfs*, and record with
*perf record --namespaces* so that its perf map can be found:

- If the container started during the recording, the inner PID is counted from the
  namespace records. The name of a jitdump gives it too. That map is also looked
  for in the recording host's _/tmp_.
- Failing that, the map is the only one in _SYMFS/tmp_, of up to 64, that fits.

A map fits if it has a line in the process's JIT memory, and no other container
that could own it has JIT memory at the same address.

# EMBEDDING

*--embed-symbols* stores, in perf.data output, the symbols that the samples, their
stacks, branches and data addresses touch, and turns stack dumps into
callchains. With *--inline* or *--srcline* it stores those answers too; pass the
option again to see them. For functions at the ends of timed branches it stores
the length of each instruction, which branch IPC needs. No machine code is
stored.

The file then gives the same samples and reports with no other files. Embedded
symbols stay through further conversion and filtering, and embedding again with
a filter drops those that are no longer needed. perf opens the file, and ignores
them.

Embedded symbols come before any file. An address that they do not name is still
looked up in files, which must have the build id of the file that was embedded
from; so debug files that turn up later fill the gaps.

# THE EMBEDDED FORMAT

It is header feature 241, which lies where *pdconv-normalized*(5) says, and is
the same in both byte orders. The same capture and symbols give the same bytes. A
reader that meets a later version warns and goes on without it. Version 1
differs only in its number and in that the file's bitmap lists it; normalizing
upgrades it. These are the parts of version 2:

_number_
	Unsigned LEB128, of up to 64 bits.

_bytes_
	A number, and that many bytes.

_text_
	The number 0 for none; or 1, and bytes; or 2 + N for the Nth text that was
	given as bytes, counting from 0 through the whole feature.

_list_
	A number, and that many items.

The feature is the version, a number; a list of objects; and a list of JIT
details, which is left out if it is empty. An object is:

[[ *Field*
:[ *Type*
:[ *Meaning*
|  kind
:  number
:  0 file, 1 vdso, 2 kernel, 3 module, 5 JIT code
|  cpumode
:  number
:  1 kernel, 2 user, 4 guest kernel
|  path
:  text
:  As mapped; see below
|  instance
:  number
:  See below
|  generation
:  number
:  Of a file's inode, or 0
|  mapped build id
:  bytes
:  From the MMAP2 record, or empty
|  name
:  text
:  Shown as *dso*
|  build id
:  bytes
:  Of the file that was read, or empty
|  stripped
:  number
:  1 if its status was *stripped*, 2 if it had only dynamic symbols, else 0
|  symbols
:  list
:  By ascending offset
|  origins
:  list
:  By ascending offset

The first six fields say which mappings it is for. The kernel's path has no
reference symbol, a 32-bit vdso on a 64-bit kernel is _[vdso32]_, and the path of
JIT code is that of its perf map or jitdump. The instance is a file's inode number,
the offset at which an APK's code was mapped, the address of the kernel's reference
symbol, a module's start, or the PID that has a jitdump. For a perf map it is 1 in
the heap and 2 in a stack. Otherwise it is 0.

An _offset_ counts from the start of a file, jitdump, vdso or module; for the kernel
and a perf map it is the address. Each is stored as the difference from the one before
in its list, the first from 0. A symbol is:

[[ offset
:[ number
:[ Of its start
|  size
:  number
:  In bytes
|  name
:  bytes
:  Still mangled
|  instructions
:  bytes
:  Their lengths, four bits each, low half first; 0 ends them

An origin tells where the code at one offset came from:

[[ offset
:[ number
:[ For a return address, one less
|  inlines
:  number
:  1 if inlined functions were looked for
|  levels
:  list
:  At least one, innermost first

A level is a function (text, mangled; none in the last level, which is the symbol
itself), a source file (text) and a line (number).

The JIT details of an object are:

[[ object
:[ number
:[ Its index, from 0; they ascend
|  doubt
:  number
:  1 if lines of its perf map overlap, 2 if its jitdump had another clock, else 0
|  placements
:  list
:  Of a jitdump, by time; a later one covers an earlier one

A placement is four numbers: its time on the samples' clock, as the difference
from the one before; an address; a size; and 1 + the offset of the code that lay
there from then on, or 0 for none.

# LIMITS

Demangling, xz, APKs and *--debuginfod* need a build with libiberty, liblzma,
minizip and libdebuginfod. *pdconv --version* lists those that it has.

Some linkers leave the symbol table out of the build id, so a rebuild that only
renames a function can keep its build id. perf's cache then still has the right
file, unless the capture was made with *-N* or the program was overwritten in
place.

# SEE ALSO

*pdconv*(1), *pdconv-formats*(5), *perf-archive*(1), *debuginfod*(8)
