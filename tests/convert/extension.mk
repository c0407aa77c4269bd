# pdconv with two more fields and one more writer, added as docs/architecture.md says.

EXTENDED := $(BUILD)/tests/convert/extended

$(EXTENDED)/field.c: format/model/field.c tests/convert/extension.mk
	@mkdir -p $(@D)
	@sed -e '/^GET(elapsed,/i GET(tid_plus_time, pd_unsigned((u64)SAMPLE->id.tid + SAMPLE->id.time))' \
		-e '/^GET(elapsed,/i GET(depth_plus_weight, pd_unsigned(SAMPLE->depth + DETAILS->weight))' \
		-e '/^\tFIELD(elapsed,/i FIELD(tid_plus_time, "Sum", PD_UNSIGNED, PD_SAMPLE_TID),' \
		-e '/^\tFIELD(elapsed,/i FIELD(depth_plus_weight, "Sum", PD_UNSIGNED, 0, .parts = PD_PART_CALLCHAIN),' \
		$< > $@

$(EXTENDED)/registry.c: writers/registry.c tests/convert/extension.mk
	@mkdir -p $(@D)
	@sed -e 's/ pd_json_writer,/ pd_columns_writer,&/' -e 's/&pd_json_writer,/\&pd_columns_writer, &/' $< > $@

$(BUILD)/pdconv-extended: $(EXTENDED)/field.c $(EXTENDED)/registry.c tests/convert/columns_writer.c $(CLI_OBJECTS) \
		$(filter-out %/model/field.o %/writers/registry.o,$(CORE_OBJECTS))
	@echo "  LINK $@"
	@$(COMPILE) $(LDFLAGS) $^ $(LIBRARIES) $(LDLIBS) -o $@

test-commands: $(BUILD)/pdconv-extended
