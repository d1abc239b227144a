/* Runs each script that is named, and prints its result, a row to a line. */
#include <esplanade.h>
#include <stdio.h>
#include <stdlib.h>

static void check(spl_error* error) {
  if (error == NULL) return;
  fprintf(stderr, "%s\n", spl_error_message(error));
  spl_error_free(error);
  exit(EXIT_FAILURE);
}

static void print(const spl_value* value, char end) {
  const char* text = NULL;
  size_t size = 0;
  check(spl_value_bytes(value, &text, &size));
  printf("%.*s%c", (int)size, text, end);
}

static void print_table(const spl_value* table) {
  const size_t fields = spl_value_field_count(table);
  for (size_t row = 0; row < spl_value_length(table); ++row) {
    spl_value* record = NULL;
    check(spl_value_member(table, row, &record));
    for (size_t i = 0; i < fields; ++i) {
      spl_value* field = NULL;
      check(spl_value_field(record, i, &field));
      print(field, i + 1 < fields ? '\t' : '\n');
      spl_value_free(field);
    }
    spl_value_free(record);
  }
}

int main(int argc, char** argv) {
  spl_engine* engine = NULL;
  check(spl_engine_open(NULL, &engine));
  for (int i = 1; i < argc; ++i) {
    spl_script* script = NULL;
    spl_value* result = NULL;
    check(spl_prepare_file(engine, argv[i], &script));
    check(spl_run(script, NULL, 0, NULL, &result));
    if (spl_value_type(result) == SPL_TABLE) {
      print_table(result);
    } else {
      print(result, '\n');
    }
    spl_value_free(result);
    spl_script_free(script);
  }
  spl_engine_free(engine);
  return EXIT_SUCCESS;
}
