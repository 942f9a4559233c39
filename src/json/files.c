#include "json/files.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool system_failure(int number, Error *error)
{
    char room[128];
    const char *cause = strerror_r(number, room, sizeof room);
    bool machine = number == EIO || number == EMFILE || number == ENFILE || number == ENOMEM;
    return error_set(error, machine ? ERROR_SYSTEM : ERROR_INPUT, "%c%s",
                     tolower((unsigned char)cause[0]), cause + 1);
}

static bool too_large(size_t limit, Error *error)
{
    if (limit >> 20)
        return error_set(error, ERROR_INPUT, "the file is over the limit of %zu MiB", limit >> 20);
    return error_set(error, ERROR_INPUT, "the file is over the limit of %zu bytes", limit);
}

static bool read_open_file(int file, size_t limit, Buffer *contents, Error *error)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return system_failure(errno, error);
    if (S_ISDIR(status.st_mode))
        return error_set(error, ERROR_INPUT, "this is a folder, not a file");
    if (!S_ISREG(status.st_mode))
        return error_set(error, ERROR_INPUT, "this is a pipe or a device; save it to a file first");
    if ((uintmax_t)status.st_size > limit)
        return too_large(limit, error);

    char piece[16384];
    for (size_t total = 0; total <= limit;) { // the file may grow while it is read
        ssize_t length = read(file, piece, sizeof piece);
        if (length < 0 && errno == EINTR)
            continue;
        if (length < 0)
            return system_failure(errno, error);
        buffer_add(contents, piece, (size_t)length);
        if (contents->failed)
            return error_memory(error);
        if (length == 0)
            return true;
        total += (size_t)length;
    }
    return too_large(limit, error);
}

bool file_read_disk(void *data, const char *path, size_t limit, Buffer *contents, Error *error)
{
    (void)data;
    // Without O_NONBLOCK, opening a pipe waits for a writer.
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    if (file < 0)
        return system_failure(errno, error);
    bool fine = read_open_file(file, limit, contents, error);
    close(file);
    return fine;
}

bool file_read(const FileReader *reader, const char *path, size_t limit, Buffer *contents,
               Error *error)
{
    bool fine = reader ? reader->read(reader->data, path, limit, contents, error)
                       : file_read_disk(NULL, path, limit, contents, error);
    return fine || error_prefix(error, "%s", path);
}

bool file_read_text(const FileReader *reader, const char *path, size_t limit, Buffer *text,
                    Error *error)
{
    return file_read(reader, path, limit, text, error) &&
           (file_decode(text, error) || error_prefix(error, "%s", path));
}

bool file_find_disk(void *data, const char *folder, const char *ending, Buffer *name)
{
    (void)data;
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    struct dirent first = {0};
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *own = entry->d_name;
        size_t length = strlen(own);
        if (own[0] != '.' && length >= strlen(ending) &&
            strcmp(own + length - strlen(ending), ending) == 0 &&
            (!first.d_name[0] || strcmp(own, first.d_name) < 0))
            memcpy(first.d_name, own, length + 1);
    }
    closedir(listing);
    buffer_text(name, first.d_name);
    return first.d_name[0] != '\0';
}

bool file_find(const FileReader *reader, Buffer *path, const char *ending)
{
    Buffer name = {0};
    const char *folder = path->length > 0 ? path->bytes : ".";
    bool found = reader ? reader->find && reader->find(reader->data, folder, ending, &name)
                        : file_find_disk(NULL, folder, ending, &name);
    buffer_text(path, buffer_string(&name));
    path->failed |= name.failed;
    buffer_free(&name);
    return found;
}

void file_beside(const char *beside, const char *name, Buffer *path)
{
    const char *slash = strrchr(beside, '/');
    if (slash && name[0] != '/' && name[0] != '\\')
        buffer_add(path, beside, (size_t)(slash - beside) + 1);
    for (; *name; name++)
        buffer_char(path, (char)(*name == '\\' ? '/' : *name));
}

// ---- Text as editors save it, to UTF-8 with LF ----

// Every format that we read begins with an ASCII character, so UTF-16 shows even without its mark.
// NULL for anything else.
static const char *find_utf16(const Buffer *text)
{
    if (text->length < 2)
        return NULL;
    uint8_t first = (uint8_t)text->bytes[0], second = (uint8_t)text->bytes[1];
    if ((first == 0xFF && second == 0xFE) || (first != 0 && second == 0))
        return "UTF-16LE";
    if ((first == 0xFE && second == 0xFF) || (first == 0 && second != 0))
        return "UTF-16BE";
    return NULL;
}

static bool convert_utf16(const Buffer *text, const char *encoding, Buffer *out, Error *error)
{
    if (text->length % 2 != 0)
        return error_set(error, ERROR_INPUT, "the UTF-16 text ends in the middle of a character");
    size_t left = text->length, room = left / 2 * 3; // two bytes become at most three
    char *from = text->bytes, *to = buffer_room(out, room);
    if (!to)
        return error_memory(error);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return error_set(error, ERROR_SYSTEM, "this system's iconv cannot read %s", encoding);
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    buffer_end_at(out, to);
    if (left == 0)
        return true;
    size_t line = 1;
    for (const char *at = out->bytes; at < to; at++)
        line += *at == '\n';
    return error_set(error, ERROR_INPUT, "line %zu holds half of a UTF-16 character", line);
}

static void drop_mark_and_returns(Buffer *text)
{
    const char *from = text->bytes;
    while (strncmp(from, "\xEF\xBB\xBF", 3) == 0)
        from += 3;
    char *to = text->bytes;
    for (; *from; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    }
    *to = '\0';
    text->length = (size_t)(to - text->bytes);
}

bool file_decode(Buffer *text, Error *error)
{
    const char *encoding = find_utf16(text);
    if (encoding) {
        Buffer converted = {0};
        bool fine = convert_utf16(text, encoding, &converted, error);
        buffer_free(text);
        *text = converted;
        if (!fine)
            return false;
    }
    buffer_text(text, ""); // gives an empty file its terminator
    if (text->failed)
        return error_memory(error);
    if (strlen(text->bytes) != text->length)
        return error_set(error, ERROR_INPUT, "this is not text in UTF-8 or UTF-16: it holds a NUL");
    drop_mark_and_returns(text);
    return true;
}

static bool refuse_file(void *data, const char *path, size_t limit, Buffer *contents, Error *error)
{
    (void)data, (void)path, (void)limit, (void)contents;
    return error_set(error, ERROR_INPUT, "a recorded scenario may name no file");
}

const FileReader no_files = {.read = refuse_file};
