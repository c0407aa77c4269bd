# It is loaded at run time, by the name that LXW_SOVERSION gives.
$(call optional,XLSXWRITER,xlsx,libxlsxwriter-dev,xlsxwriter.h,LXW_SOVERSION,-ldl)
