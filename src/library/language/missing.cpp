// The functions that esProc has and Esplanade does not yet, so that a call says so.
#include "expr/function.h"

namespace spl {

void add_missing(Library& library) {
  library.add_missing(
      "aes ali_close ali_open ali_query BackGround bi callx canvas chi2inv chi_p chn Column comabs "
      "comangle comconj comexp comimage compair complex comreal comsign comstr comunwrap corskew covm "
      "DateAxis datederive dateinterval des desede det dis dism Dot dql draw dup dyna_open elasticnet "
      "EnumAxis es_close es_delete es_export es_get es_head es_open es_post es_put exec exportavro eye "
      "Faccrint Faccrintm Fcoupcd Fcoups Fdb Fddb Fdisc Fduration fillcons fillfun fillmthd Fintrate finv "
      "fisher_p Fmirr Fnper Fprice Freceived freq Fsln Fsyd ftp_cd ftp_close ftp_dir ftp_get ftp_mget "
      "ftp_mput ftp_open ftp_put Fv Fvdb Fyield gcs_bucket gcs_close gcs_copy gcs_file gcs_list gcs_open "
      "Graph2Axis GraphColumn GraphLine GraphPie hbase_close hbase_cmp hbase_filter hbase_filterlist "
      "hbase_get hbase_open hbase_rest hbase_scan hdfs_close hdfs_dir hdfs_download hdfs_exists hdfs_file "
      "hdfs_open hdfs_upload hdfs_write hive_close hive_cursor hive_execute hive_open hive_query hlink "
      "hosts htmlparse httpupload I ifind ifx_close ifx_conn ifx_cursor ifx_listfrag ifx_savefrag "
      "ifx_setfrag ifx_takefrag importavro impute influx2_close influx2_delete influx2_open influx2_query "
      "influx2_rest influx_close influx_insert influx_open influx_query inverse ismiss ismissm j "
      "jvm k kafka_close kafka_commit kafka_offset kafka_open kafka_poll kafka_send kmeans lasso Legend "
      "Line lineplan load mae makimamthd MapAxis mcumsum mfind mi mmean mnorm mongo_close mongo_open "
      "mongo_shell movmthd mse mstd msum mul mvp norm norminv NumericAxis numnorm olap_close olap_open "
      "olap_query ones oss_bucket oss_close oss_copy oss_file oss_list oss_open pca pchipmthd plot pls "
      "pseudo Qconnect Qdirectory Qenv Qfile Qload Qlock Qmove r2dbc_close r2dbc_exec r2dbc_open "
      "r2dbc_query rankm redis_close redis_command redis_open report_config report_export report_open "
      "report_run reportlite_config reportlite_export reportlite_open reportlite_run rgb ridge rmmiss "
      "rmmissdim rsa s3_bucket s3_close s3_copy s3_file s3_list s3_open sap_client sap_close sap_cursor "
      "sap_execute sap_getparam sap_table sbs se Sector sert setenum sf_close sf_open sf_query "
      "sf_wsdlclose sf_wsdlopen sf_wsdlquery sf_wsdlview sg skew smooth spark_close spark_cursor "
      "spark_open spark_query spark_read splinemthd splserver sqlparse sqltranslate stax_close "
      "stax_cursor stax_open stax_query svm syncfile table tarcorskew Text TimeAxis tinv ttest_p "
      "was_bucket was_close was_copy was_file was_list was_open web_crawl webhdfs webhdfs_file ws_call "
      "ws_client ym2_close ym2_env ym2_mcfload ym2_model ym2_pcfload ym2_pcfsave ym2_predict ym2_result "
      "zeros zip zip_add zip_close zip_compress zip_del zip_encrypt zip_extract zip_open");
}

}  // namespace spl
