/* cc example.c $(pkg-config --cflags --libs pdconv) && ./a.out perf.data */
#include <inttypes.h>
#include <pdconv.h>
#include <stdio.h>

static int print_sample(struct pdconv_sample *sample, void *context)
{
	const char *symbol = pdconv_sample_text(sample, "symbol");
	uint64_t period;

	pdconv_sample_number(sample, "period", &period);
	printf("%s %" PRIu64 " %s\n", pdconv_sample_text(sample, "event"), period,
	       symbol ? symbol : "?");
	return 0;
}

int main(int argc, char **argv)
{
	struct pdconv_options options = { .size = sizeof(options) };

	options.symfs = argc > 2 ? argv[2] : NULL;
	struct pdconv *capture = pdconv_open(argc > 1 ? argv[1] : "perf.data", &options);
	enum pdconv_status status = pdconv_each_sample(capture, print_sample, NULL);

	if (status == PDCONV_FAILED)
		fprintf(stderr, "%s\n", pdconv_error(capture));
	pdconv_close(capture);
	return (int)status;
}
