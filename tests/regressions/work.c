/* A fixed amount of arithmetic and of memory traffic. With an argument, divide() does 50% more. */
#include <stdint.h>

#define STEPS 6000000
#define SLOTS (1 << 19)

static volatile uint64_t sink;
static volatile uint32_t slots[SLOTS];

static __attribute__((noinline)) void multiply(uint64_t steps)
{
	uint64_t state = 1;

	for (uint64_t i = 0; i < steps; i++)
		state = state * 6364136223846793005U + i;
	sink = state;
}

static __attribute__((noinline)) void divide(uint64_t steps)
{
	uint64_t state = 1;

	for (uint64_t i = 0; i < steps; i++)
		state += UINT64_MAX / (state | 1) + i;
	sink = state;
}

static __attribute__((noinline)) void scatter(uint64_t steps)
{
	for (uint64_t i = 0; i < steps; i++)
		slots[i * 2654435761U % SLOTS]++;
}

int main(int argc, char **argv)
{
	multiply(UINT64_C(8) * STEPS);
	divide(argc > 1 ? STEPS * 3 / 2 : STEPS);
	scatter(UINT64_C(3) * STEPS);
	return 0;
}
