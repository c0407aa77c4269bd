/* The keys that the dump of records has beside the names of fields; see pdconv-records(5). */
#pragma once

#define PD_DUMP_VERSION 1

#define PD_DUMP_TYPE "type"
#define PD_DUMP_HEADER "header"
#define PD_DUMP_VERSION_KEY "pdconv-records"
#define PD_DUMP_ORDER "byte_order"
#define PD_DUMP_FEATURE "feature"
#define PD_DUMP_MISC "misc"
#define PD_DUMP_EVENT "event"
#define PD_DUMP_BODY "body"	  /* all the bytes of something that we cannot describe */
#define PD_DUMP_PAYLOAD "payload" /* the trace that follows an AUXTRACE record */
#define PD_DUMP_HEX "hex"	  /* a name that is not UTF-8 */
#define PD_DUMP_OTHER_BITS "other_bits"
