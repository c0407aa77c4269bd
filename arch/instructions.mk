$(call optional,ZYDIS,x86-instructions,libzydis-dev,Zydis/Decoder.h,ZydisDecoderDecodeInstruction,-lZydis)
