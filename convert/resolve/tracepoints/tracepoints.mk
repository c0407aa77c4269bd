$(call optional,TRACEEVENT,tracepoints,libtraceevent-dev,traceevent/event-parse.h,tep_set_loglevel,-ltraceevent)
