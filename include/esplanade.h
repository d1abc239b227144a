/* Esplanade's C API. docs/c.md shows it at work.
 *
 * - A function that can fail returns an error, or NULL when all is well. It then leaves its outputs alone.
 * - The caller frees every error and handle that it is given, in any order and on any thread. Freeing NULL
 *   does nothing. No function takes over a handle.
 * - Threads may share any handle but a cursor, which one thread reads at a time.
 * - Text is UTF-8.
 */
#ifndef ESPLANADE_H
#define ESPLANADE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* From Arrow's C data and stream interfaces. Include their declarations to use them. */
struct ArrowSchema;
struct ArrowArray;
struct ArrowArrayStream;

typedef struct spl_engine spl_engine;
typedef struct spl_script spl_script;
typedef struct spl_value spl_value;
typedef struct spl_cancel spl_cancel;
typedef struct spl_error spl_error;

const char* spl_version(void);

/* Errors */

typedef enum spl_error_kind {
  SPL_FAILED = 1,    /* A fault in a script, its data or its files. */
  SPL_MISUSED = 2,   /* The call does not fit: a null handle, a wrong type, an unknown parameter. */
  SPL_CANCELLED = 3
} spl_error_kind;

spl_error_kind spl_error_get_kind(const spl_error* error);
/* These last as long as the error. The message has the place, the cause, the cell's text and a remedy. */
const char* spl_error_message(const spl_error* error);
const char* spl_error_script(const spl_error* error); /* Empty if it arose in no script. */
const char* spl_error_cell(const spl_error* error);   /* Such as "B3", or empty. */
/* For a host function to return. */
spl_error* spl_error_new(const char* cause);
void spl_error_free(spl_error* error);

/* Engines */

/* The arguments are borrowed. It stores a new value in `result`, or leaves NULL there for null. */
typedef spl_error* (*spl_function)(void* context, const spl_value* const* arguments, size_t count,
                                   spl_value** result);

/* Zeros give the defaults. Callbacks may come on any thread, also side by side. */
typedef struct spl_options {
  const char* config;      /* A spl.toml or raqsoftConfig.xml. By default, it is looked for as by `spl`. */
  const char* main_path;   /* Where relative paths start. */
  const char* temp_folder;
  size_t threads;          /* For each run. */
  size_t memory_limit;     /* In bytes. All the engines of a process share one limit. */
  void* context;           /* Passed to these five. */
  void (*print)(void* context, const char* text, size_t size); /* output(). By default, standard output. */
  void (*warn)(void* context, const char* text, size_t size);  /* By default, standard error. */
  /* Asked for a script that is in none of the engine's folders. It writes the path of a file and returns
   * true, or returns false. */
  bool (*locate_script)(void* context, const char* name, char* path, size_t capacity);
  void (*release)(void* context); /* Called once, when nothing uses the engine or when opening fails. */
  spl_function invoke;            /* As if registered with an empty name, but before the init script runs. */
  bool gathers_results;           /* A script goes on past a `return` if another follows in the same block. */
} spl_options;

/* `options` may be NULL. The configuration's init script, if it names one, runs now. */
spl_error* spl_engine_open(const spl_options* options, spl_engine** engine);
void spl_engine_free(spl_engine* engine);

/* Scripts then call it as invoke(name,arg,...). With an empty name, it takes the calls of every name that has
 * no function of its own, and gets that name before the arguments. `release` may be NULL. */
spl_error* spl_engine_register(spl_engine* engine, const char* name, spl_function function, void* context,
                               void (*release)(void* context));

/* Scripts */

/* The extension is optional. Each run reads the file again if it has changed. */
spl_error* spl_prepare_file(spl_engine* engine, const char* name, spl_script** script);
/* The bytes of a script file. `name` is for messages. */
spl_error* spl_prepare_grid(spl_engine* engine, const char* bytes, size_t size, const char* name,
                            spl_script** script);
spl_error* spl_prepare_expression(spl_engine* engine, const char* text, size_t size, spl_script** script);
/* A sequence of the names of the parameters that it declares. */
spl_error* spl_script_parameters(const spl_script* script, spl_value** names);
void spl_script_free(spl_script* script);

/* With no name, it fills the next declared parameter, or else is ?1, ?2 and so on. A name must be a parameter
 * of a file; in a grid or an expression it may be any variable. The script gets its own copy of the value. */
typedef struct spl_argument {
  const char* name;
  const spl_value* value; /* NULL for null. */
} spl_argument;

/* `cancel` may be NULL. It also stops the reading of a cursor in the result. */
spl_error* spl_run(const spl_script* script, const spl_argument* arguments, size_t count, spl_cancel* cancel,
                   spl_value** result);
/* Of a result of spl_run: whether it is the sequence of several results, as from `return a,b`. */
bool spl_value_is_several(const spl_value* result);

spl_cancel* spl_cancel_new(void); /* NULL if there is no memory. */
/* Stops every run that has it, until it is reset. Safe in a signal handler. */
void spl_cancel_request(spl_cancel* cancel);
void spl_cancel_reset(spl_cancel* cancel);
void spl_cancel_free(spl_cancel* cancel);

/* Values. None ever changes, but a cursor is used up as it is read. */

typedef enum spl_type {
  SPL_NULL,
  SPL_BOOL,     /* As an integer: 0 or 1. */
  SPL_INT,      /* 32 bits. */
  SPL_LONG,
  SPL_DOUBLE,
  SPL_DECIMAL,  /* As bytes: its digits, such as "-12.50". */
  SPL_DATE,     /* As an integer: days from 1970-01-01. */
  SPL_TIME,     /* Milliseconds from midnight. */
  SPL_DATETIME, /* Milliseconds from 1970-01-01 00:00, in no time zone. */
  SPL_TEXT,
  SPL_BLOB,
  SPL_SEQUENCE,
  SPL_RECORD,
  SPL_TABLE,    /* A sequence of records that have the same fields. */
  SPL_CURSOR,
  SPL_HANDLE    /* A file, a connection or the like. Only its description leaves the script. */
} spl_type;

spl_error* spl_new_integer(spl_type type, int64_t number, spl_value** value);
spl_error* spl_new_double(double number, spl_value** value);
/* Of SPL_TEXT, SPL_BLOB or SPL_DECIMAL. */
spl_error* spl_new_bytes(spl_type type, const char* bytes, size_t size, spl_value** value);
/* A NULL member or field is null. Records with the same fields make a table. */
spl_error* spl_new_sequence(const spl_value* const* members, size_t count, spl_value** value);
spl_error* spl_new_record(const char* const* names, const spl_value* const* fields, size_t count,
                          spl_value** value);
/* A table of all the rows, or a sequence if they are no structs. It releases the stream, also on failure, and
 * keeps the arrays whose buffers it can share. */
spl_error* spl_new_from_arrow(struct ArrowArrayStream* stream, spl_value** value);
/* Another handle of the same value, as for keeping an argument of a host function. */
spl_error* spl_value_share(const spl_value* value, spl_value** same);
void spl_value_free(spl_value* value);

spl_type spl_value_type(const spl_value* value);
spl_error* spl_value_integer(const spl_value* value, int64_t* number);
spl_error* spl_value_double(const spl_value* value, double* number); /* Of any number. */
/* A blob's bytes, or any other value as string() writes it. They last as long as the value. */
spl_error* spl_value_bytes(const spl_value* value, const char** bytes, size_t* size);
/* The members of a sequence or table. Zero for any other value. */
size_t spl_value_length(const spl_value* value);
/* Indexes count from 0. */
spl_error* spl_value_member(const spl_value* value, size_t index, spl_value** member);
spl_error* spl_value_slice(const spl_value* value, size_t begin, size_t count, spl_value** members);
/* Of a record or table. Zero, and NULL, for any other value. */
size_t spl_value_field_count(const spl_value* value);
const char* spl_value_field_name(const spl_value* value, size_t index);
/* A record's field, or a table's column as a sequence. */
spl_error* spl_value_field(const spl_value* value, size_t index, spl_value** field);

/* Up to `count` more rows, as a table or sequence. It is empty after the last, with the fields if they are
 * known. */
spl_error* spl_cursor_fetch(spl_value* cursor, size_t count, spl_value** rows);

/* The rows of a table or cursor as structs. Other sequences give one field, "value". */
spl_error* spl_value_to_arrow_stream(const spl_value* value, struct ArrowArrayStream* stream);
/* A sequence's members as one array, of the types that docs/c.md lists. It fails if they are of different
 * kinds. */
spl_error* spl_value_to_arrow(const spl_value* value, struct ArrowSchema* type, struct ArrowArray* array);

/* Plans in parts, for a scheduler such as Spark. docs/scale-out.md says what is cut into parts.
 *
 * A part gives pieces: a table with the fields `bucket` and `bytes`. Each piece must come back once:
 *   -2       the part's report. The reports come before all else.
 *   -1       rows. They come in the order of their parts, and within a part as they were given.
 *   from 0   state of aggregates, in any order. Those of one bucket have keys in common, and may be combined.
 */

typedef struct spl_distributor {
  uint64_t least_rows; /* A smaller table is read by the run itself. */
  uint64_t rows_per_part;
  uint32_t least_parts;
  void* context;
  /* Has spl_run_part called for each part, anywhere, and gives a stream of their pieces. The plan is pinned to
   * one snapshot of each table, and holds the values that it needs. Any thread may read the stream. */
  spl_error* (*run)(void* context, const char* plan, size_t size, uint32_t parts, struct ArrowArrayStream* pieces);
} spl_distributor;

/* As spl_run. The profile is a table that says, for each cell that read a cursor, in how many parts, or why not. */
spl_error* spl_run_in_parts(const spl_script* script, const spl_argument* arguments, size_t count, spl_cancel* cancel,
                            const spl_distributor* distributor, spl_value** result, spl_value** profile);

/* A plan is code: take it only from a run that you trust. */
typedef struct spl_task {
  const char* plan;
  size_t plan_size;
  size_t threads;
  spl_cancel* cancel;
} spl_task;

/* These need no engine and change nothing, so they can be repeated. Parts count from 0. */
spl_error* spl_run_part(const spl_task* task, uint32_t part, spl_value** pieces);
spl_error* spl_combine_pieces(const spl_task* task, const spl_value* pieces, spl_value** fewer);
/* In place of pieces, the part's rows as a table, if the plan only fetches a cursor. */
spl_error* spl_read_part(const spl_task* task, uint32_t part, spl_value** rows);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
