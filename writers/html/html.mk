# The page is kept as ordinary files in page/. The scripts share one scope, in this order.
HTML_PAGE := writers/html/page
HTML_SCRIPTS := $(patsubst %,$(HTML_PAGE)/%.js,dom format names state profile selection frames \
	flame_colors comparison flame search flame_panel grid table charts derived_tables \
	function_panel threads activity command header main)
HTML_SOURCES := $(HTML_PAGE)/page.html $(HTML_PAGE)/page.css $(HTML_SCRIPTS)

$(BUILD)/writers/html/html.o: $(BUILD)/writers/html/after_data.inc

$(BUILD)/writers/html/after_data.inc: writers/html/embed $(HTML_SOURCES)
	@mkdir -p $(@D)
	@echo "  PAGE $(HTML_PAGE)"
	@$< $(@D) $(HTML_SOURCES)

LINT_PACKAGES += eslint node-typescript
.PHONY: lint-page
lint: lint-page

# Debian's modules are not on the path of a Node.js from elsewhere.
lint-page: export NODE_PATH := /usr/share/nodejs:/usr/lib/nodejs
lint-page: | $(AFTER_DEPS)
	eslint --format unix --max-warnings 0 $(HTML_PAGE)
	tsc --project $(HTML_PAGE)/jsconfig.json
