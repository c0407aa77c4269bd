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
without symbols have 1% of the samples or more. In JSON the status is one of:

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
- This host's own file is used if the hostname, kernel release and architecture
  are this host's, the mapping's device, inode and generation (where it can be
  read) are the file's, and the file is not newer than the capture. A file with
  a single link is as new as its status time, since *cp -p* keeps old dates; and
  a capture that was copied since is dated by its samples, where they can tell.
- A file named by a debug link is used if it has the build id of the file that
  links to it or, where there is none, the link's checksum.

If the capture gives one path several build ids, as with two containers, only
the rule for this host's own files applies.

Only regular files are opened. A recorded path cannot lead out of *--symfs*,
except by a symbolic link to a file with the right build id.

# WHERE FILES ARE LOOKED FOR

The search stops once it has the code and a full symbol table, or with
*--inline* or *--srcline* the code and debug information. Each absolute path is
tried under *--symfs* and then on this host.

. The recorded path; on this host, only if it is still the recorded inode.
. perf's build-id cache: *--buildid-dir*, or _~/.debug_. Then _SYMFS/.debug_ and
  _SYMFS_ itself, so an unpacked *perf archive* can be given to either option.
. _/usr/lib/debug/.build-id/XX/REST.debug_, _/usr/lib/debug/PATH.debug_ and
  _/usr/lib/debug/PATH_.
. Whatever is now at the recorded path on this host.
. The name in *.gnu_debuglink*: in the object's folder, in _.debug_ there, and in
  that folder under _/usr/lib/debug_.
. Any file under *--symfs* with the build id, whatever its path. This reads up
  to 500,000 entries of the tree for a program, library or module that was not
  found at all, and otherwise up to 5,000. It follows no links, enters no other
  file systems, and is left out for *--symfs /*.
. With *--debuginfod*, the servers in *DEBUGINFOD_URLS*.

A file may be compressed with gzip, zstd or xz, up to 1 GiB unpacked; but away from
these paths only a module is found that way, by its name.
Debug sections may be compressed with zlib, or with zstd given elfutils 0.189.

# WHAT IS READ

Functions, variables and assembly labels come from *.symtab* and *.dynsym*. Where
there is no *.symtab*, MiniDebugInfo (*.gnu_debugdata*) takes its place. A
separate debug file is enough by itself for code, though not on ppc64 ELFv1,
whose function descriptors are in the real file.

- A symbol without a size reaches to the next one, or to the end of its section.
- Among aliases the choice is perf's: sized, then global, then local, then the
  fewest leading underscores, then the longest.
- PLT stubs are _name@plt_ where they have the usual layout: not on PowerPC, or
  from mold, which names them itself.
- Arm's mapping symbols (*$a*, *$d*, *$t*, *$x*) are dropped.
- C++ and Rust names are demangled, without parameters or hash, unless
  *--no-demangle* is given.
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

## JIT code

Executable anonymous memory takes its names from _/tmp/perf-PID.map_, under
*--symfs* or on the recording host. Each line has a start and a size in
hexadecimal, and a name; of two lines with one start, the later wins. Nothing
ties a map to a capture but the PID, so embed it before the PID is used again.

## simpleperf

The symbols in its FILE and FILE2 features are read, those of Java and JIT code
included. They count as embedded.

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

The feature is the version, a number, and then a list of objects. An object is:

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
JIT code is that of its map. The instance is a file's inode number, the address
of the kernel's reference symbol, or a module's start. For JIT code it is 1 in
the heap and 2 in a stack. Otherwise it is 0.

An _offset_ counts from the start of a file, vdso or module; for the kernel and
JIT code it is the address. Each is stored as the difference from the one before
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

# LIMITS

Demangling, xz and *--debuginfod* need a build with libiberty, liblzma and
libdebuginfod. *pdconv --version* lists those that it has.

Some linkers leave the symbol table out of the build id, so a rebuild that only
renames a function can keep its build id. perf's cache then still has the right
file, unless the capture was made with *-N* or the program was overwritten in
place.

# SEE ALSO

*pdconv*(1), *pdconv-formats*(5), *perf-archive*(1), *debuginfod*(8)
