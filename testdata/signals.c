/*
 * Signal frames without a C library, so that the program is all that a test needs. The handlers
 * return through the kernel's own trampolines. Every sample in spin() has one of two chains:
 *   start > send_plain > system_call > (the signal frame) > on_plain > spin
 *   start > send_info  > system_call > (the signal frame) > on_info  > spin
 * Build with: -O1 -static -nostdlib -fno-pie -fasynchronous-unwind-tables -e start -Wl,--build-id
 */
#include <asm/unistd.h>

#define FN __attribute__((noipa))
#define SIGUSR1 10
#define SA_SIGINFO 4

#if defined __aarch64__
#define REGISTERS "x8", "x0", "x1", "x2", "x3", "svc 0"
#elif defined __arm__
#define REGISTERS "r7", "r0", "r1", "r2", "r3", "svc 0"
#elif defined __riscv
#define REGISTERS "a7", "a0", "a1", "a2", "a3", "ecall"
#elif defined __s390x__
#define REGISTERS "r1", "r2", "r3", "r4", "r5", "svc 0"
#elif defined __powerpc__
#define REGISTERS "r0", "r3", "r4", "r5", "r6", "sc"
#endif

#ifdef REGISTERS
#define TRAP(...) TRAP_WITH(__VA_ARGS__)
#define TRAP_WITH(N, A, B, C, D, instruction)                                                      \
	register long n asm(N) = number, r0 asm(A) = a, r1 asm(B) = b, r2 asm(C) = c, r3 asm(D) = d; \
	asm volatile(instruction : "+r"(r0), "+r"(n) : "r"(r1), "r"(r2), "r"(r3) : "memory");      \
	return r0

volatile unsigned long sink;

FN long system_call(long number, long a, long b, long c, long d) { TRAP(REGISTERS); }

FN void spin(void) { for (long i = 0; i < 10000000; i++) sink += i; }
FN void on_plain(int number) { spin(); sink += number; }
FN void on_info(int number) { spin(); sink -= number; }

static inline __attribute__((always_inline)) void send(void (*handler)(int), long flags)
{
	static volatile long action[5];

	action[0] = (long)handler;
	action[1] = flags;
	system_call(__NR_rt_sigaction, SIGUSR1, (long)action, 0, 8);
	sink += system_call(__NR_kill, system_call(__NR_getpid, 0, 0, 0, 0), SIGUSR1, 0, 0);
}

FN void send_plain(void) { send(on_plain, 0); }
FN void send_info(void) { send(on_info, SA_SIGINFO); }
FN void start(void) { send_plain(); send_info(); system_call(__NR_exit, 0, 0, 0, 0); }
#endif
