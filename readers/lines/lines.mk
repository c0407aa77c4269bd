$(call optional,DEFLATE,fast-inflate,libdeflate-dev,libdeflate.h,libdeflate_zlib_decompress,-ldeflate)
