/* Asking the kernel for an event, settling for less, and explaining a refusal. */
#pragma once

#include "readers/live/requests.h"

/* Where an event counts; -1 stands for any. */
struct pd_event_place {
	pid_t task;
	int cpu;
};

/* This thread, on any CPU. */
#define PD_OWN_PLACE ((struct pd_event_place){ 0, -1 })

/* The descriptor, or -1 with errno set. */
int pd_open_event(const struct pd_attr *attr, struct pd_event_place place, int leader_fd,
		  struct pd_job *job);
/* Weakens @request until the kernel lets us count it on ourselves, and notes what that loses. */
bool pd_negotiate(struct pd_request *request, struct pd_capture *capture);
/* Fails the job with the likely cause of @code, an errno. Always false. */
bool pd_explain_refusal(const struct pd_request *request, struct pd_event_place place, int code,
			struct pd_job *job);
