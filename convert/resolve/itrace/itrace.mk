$(call optional,OPENCSD,coresight,libopencsd-dev,opencsd/c_api/opencsd_c_api.h,ocsd_dt_get_decode_stats,-lopencsd_c_api -lopencsd)
$(call optional,LIBIPT,intel-pt,libipt-dev,intel-pt.h,pt_pkt_next,-lipt)
