#include "scenario/load/loader.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

void loader_free(Loader *loader)
{
    arena_free(&loader->scratch);
    free(loader->command_texts.items);
    free(loader->rewrites.items);
    table_free(&loader->rewrites_by_value);
    buffer_free(&loader->written);
    table_free(&loader->reported);
}

// A fault of the machine outranks any in the input.
static bool break_down(Loader *loader, const Error *error)
{
    *loader->error = *error;
    loader->faults++;
    loader->stopped = true;
    return false;
}

bool loader_out_of_memory(Loader *loader)
{
    Error error;
    error_memory(&error);
    return break_down(loader, &error);
}

static void set_first_error(Loader *loader, const Diagnostic *diagnostic)
{
    Buffer text = {0};
    diagnostic_write(diagnostic, &text);
    if (text.failed)
        loader_out_of_memory(loader);
    else if (loader->error->kind == ERROR_NONE)
        error_set(loader->error, ERROR_INPUT, "%s", text.bytes);
    buffer_free(&text);
}

static void record(Loader *loader, const Diagnostic *diagnostic)
{
    Diagnostics *list = loader->diagnostics;
    if (list && !diagnostics_add(list, diagnostic))
        loader_out_of_memory(loader);
    if (diagnostic->severity == SEVERITY_ERROR) {
        set_first_error(loader, diagnostic);
        loader->stopped |= !list || list->errors >= MAX_DIAGNOSTICS;
    }
}

// Only the cause counts: the advice and the type's name may differ between two meetings.
static bool is_repeat(Loader *loader, Severity severity, const JsonValue *json, const Error *error)
{
    uint64_t key =
        hash_bytes(error->message, error->cause_length, address_key(json) + severity) | 1;
    if (table_find(&loader->reported, key))
        return true;
    loader_remember(loader, &loader->reported, key, 0);
    return false;
}

static void report(Loader *loader, Severity severity, const JsonValue *json, JsonPosition at,
                   const Error *error)
{
    assert(error->kind == ERROR_INPUT);
    if (loader->quiet || loader->stopped || is_repeat(loader, severity, json, error))
        return;
    Buffer path = {0};
    json_path(json, &path);
    if (path.failed) {
        loader_out_of_memory(loader);
    } else {
        record(loader, &(Diagnostic){severity, json_file(json), at.line, at.column,
                                     buffer_string(&path), error->message, error->advice});
    }
    buffer_free(&path);
}

bool loader_report(Loader *loader, const JsonValue *json, JsonPosition at, const Error *error)
{
    loader->faults++;
    if (!loader->lenient || error->code != CODE_UNKNOWN_NAME || error->advice == ADVICE_NEAR_NAME) {
        report(loader, SEVERITY_ERROR, json, at, error);
        return false;
    }
    loader->excused++;
    Error warning = *error;
    if (warning.advice != ADVICE_NONE)
        warning.message[warning.cause_length] = '\0';
    error_advise(&warning, "a file that includes this one must define it");
    loader_warn_of(loader, json, &warning);
    return false;
}

bool loader_fault(Loader *loader, const JsonValue *json, const char *format, ...)
{
    Error error;
    ERROR_SET_FORMATTED(&error, ERROR_INPUT, format);
    return loader_report(loader, json, json_at(json), &error);
}

bool loader_fault_at(Loader *loader, const JsonValue *json, JsonPosition at, const char *format,
                     ...)
{
    Error error;
    ERROR_SET_FORMATTED(&error, ERROR_INPUT, format);
    return loader_report(loader, json, at, &error);
}

bool loader_pass_on(Loader *loader, const JsonValue *json, const Error *error)
{
    if (error->kind != ERROR_INPUT)
        return break_down(loader, error);
    return loader_report(loader, json, json_at(json), error);
}

bool loader_pass_on_at(Loader *loader, const char *file, JsonPosition at, const Error *error)
{
    if (error->kind != ERROR_INPUT)
        return break_down(loader, error);
    loader->faults++;
    if (!loader->stopped)
        record(loader, &(Diagnostic){SEVERITY_ERROR, file, at.line, at.column, "", error->message});
    return false;
}

bool loader_too_many(Loader *loader, const JsonValue *json, const char *things, int limit)
{
    loader->quiet = false;
    loader_fault(loader, json, "there are more %s than the limit of %d", things, limit);
    loader->stopped = true;
    return false;
}

bool loader_warns(const Loader *loader)
{
    return loader->diagnostics && loader->diagnostics->warnings < MAX_DIAGNOSTICS && !loader->quiet;
}

void loader_warn_of(Loader *loader, const JsonValue *json, const Error *warning)
{
    if (loader_warns(loader))
        report(loader, SEVERITY_WARNING, json, json->string ? json_key_at(json) : json_at(json),
               warning);
}

void loader_warn(Loader *loader, const JsonValue *json, const char *format, ...)
{
    Error warning;
    ERROR_SET_FORMATTED(&warning, ERROR_INPUT, format);
    loader_warn_of(loader, json, &warning);
}

static bool has_room(Loader *loader, const Arena *arena, size_t count, size_t size)
{
    if (arena->size <= MAX_MODEL_BYTES && count <= MAX_MODEL_BYTES / size)
        return true;
    Error error;
    error_set(&error, ERROR_INPUT, "loading it takes more memory than the limit of %d MiB",
              MAX_MODEL_BYTES >> 20);
    loader_pass_on_at(loader, loader->beside[0] ? loader->beside : NULL, (JsonPosition){0}, &error);
    loader->stopped = true;
    return false;
}

void *loader_take(Loader *loader, Arena *arena, size_t count, size_t size)
{
    if (!has_room(loader, arena, count, size))
        return NULL;
    void *taken = arena_take(arena, count, size);
    if (!taken)
        loader_out_of_memory(loader);
    return taken;
}

const char *loader_keep_part(Loader *loader, Arena *arena, const char *text, size_t length)
{
    char *copy = loader_take(loader, arena, length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

const char *loader_keep(Loader *loader, const char *text)
{
    return text ? loader_keep_part(loader, loader->arena, text, strlen(text)) : NULL;
}

const char *loader_keep_buffer(Loader *loader, Arena *arena, const Buffer *buffer)
{
    if (!buffer->failed)
        return loader_keep_part(loader, arena, buffer_string(buffer), buffer->length);
    loader_out_of_memory(loader);
    return NULL;
}

const char *loader_built_text(Loader *loader, const Buffer *buffer)
{
    if (buffer->failed)
        loader_out_of_memory(loader);
    return buffer_string(buffer);
}

TextId loader_intern(Loader *loader, const char *text)
{
    if (!text)
        return 0;
    Error error;
    TextId id = texts_add(loader->texts, text, &error);
    if (id == 0)
        loader_pass_on_at(loader, NULL, (JsonPosition){0}, &error);
    else if (!ARRAY_PUSH(&loader->command_texts, id))
        loader_out_of_memory(loader);
    return id;
}

void loader_remember(Loader *loader, Table *table, uint64_t key, uint32_t value)
{
    if (!table_set(table, key, value))
        loader_out_of_memory(loader);
}
