$(call optional,LZMA,xz,liblzma-dev,lzma.h,lzma_stream_decoder,-llzma)
$(call optional,IBERTY,demangle,libiberty-dev,libiberty/demangle.h,rust_demangle_callback,-liberty)
# It is loaded at run time, and only for --debuginfod.
$(call optional,DEBUGINFOD,debuginfod,libdebuginfod-dev,elfutils/debuginfod.h,debuginfod_begin,-ldl)
$(call optional,MINIZIP,apk,libminizip-dev,minizip/unzip.h,unzGetCurrentFileZStreamPos64,-lminizip)
