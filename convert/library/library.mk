SONAME := libpdconv.so.1
OBJCOPY ?= objcopy

all: $(BUILD)/$(SONAME) $(BUILD)/libpdconv.a

$(BUILD)/$(SONAME): $(CORE_OBJECTS) convert/library/libpdconv.map
	@echo "  LINK $@"
	@$(LINK) -shared -Wl,-soname,$(SONAME),-z,defs,--version-script,$(filter %.map,$^) \
		$(CORE_OBJECTS) $(LIBRARIES) $(LDLIBS) -o $@

# One object, in which the inner names are local and so cannot clash with a program's own.
$(BUILD)/libpdconv.a: $(CORE_OBJECTS)
	@echo "  LINK $@"
	@$(CC) -r -nostdlib $^ -o $(BUILD)/libpdconv.o
	@$(OBJCOPY) --wildcard --keep-global-symbol 'pdconv_*' $(BUILD)/libpdconv.o
	@rm -f $@ && $(AR) rcs $@ $(BUILD)/libpdconv.o
