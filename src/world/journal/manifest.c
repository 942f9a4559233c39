#include "world/journal/manifest.h"

#include <assert.h>
#include <string.h>

const TopicInfo topics[TOPIC_COUNT] = {
#define FIELDS(...)
#define TOPIC(NAME, id, name, ...) [id] = {TOPIC_##NAME, name __VA_ARGS__},
#include "world/journal/manifest.def"
#undef FIELDS
};

const TopicInfo *topic_named(const char *name)
{
    for (int topic = 0; topic < TOPIC_COUNT; topic++) {
        if (strcmp(topics[topic].name, name) == 0)
            return &topics[topic];
    }
    return NULL;
}

void topic_number_fields(Topic topic, const char *names[RECORD_FIELD_ROOM + 1])
{
    static const struct {
        const char *name;
        RecordFieldType type;
    } fields[TOPIC_COUNT][RECORD_FIELD_ROOM + 1] = {
#define FIELD(name, TYPE, value) {name, RECORD_FIELD_##TYPE},
#define FIELD_IF(condition, ...) FIELD(__VA_ARGS__)
#define FIELDS(...) __VA_ARGS__
#define TOPIC(NAME, id, name, list, ...) [id] = {list{0}},
#include "world/journal/manifest.def"
#undef FIELD
#undef FIELD_IF
#undef FIELDS
    };
    for (int i = 0; fields[topic][i].name; i++) {
        if (fields[topic][i].type == RECORD_FIELD_NUMBER)
            *names++ = fields[topic][i].name;
    }
    *names = NULL;
}

// What the manifest's fields are written with.
#define typed_value(type, value) ((TypedValue){type, value})
#define text_value(id) ((TypedValue){TYPE_TEXT, {(double)(id)}})
#define bool_value(truth) ((TypedValue){TYPE_BOOL, {truth}})
#define point_value(at) ((TypedValue){TYPE_POINT, {.point = (at)}})
#define pair(x, y) ((Vec2){x, y})
#define NAME_OF(thing) ((thing) ? (thing)->name : NULL)

#define FIELD(...) FIELD_IF(true, __VA_ARGS__)
#define FIELD_IF(condition, name, TYPE, value)                                                     \
    assert(count < RECORD_FIELD_ROOM);                                                             \
    if (condition)                                                                                 \
        fields[count++] = (RecordField){name, RECORD_FIELD_##TYPE, .as_##TYPE = (value)};
#define FIELDS(...) __VA_ARGS__

// NOLINTNEXTLINE(readability-function-*): it has a case for each row of the manifest
uint32_t record_fields(const Record *record, RecordField fields[RECORD_FIELD_ROOM])
{
    const Event *event = record->kind == RECORD_EVENT ? record->event : NULL;
    uint32_t count = 0;
    switch (record_topic(record)) {
#define TOPIC(NAME, id, name, list, ...)                                                           \
    case TOPIC_##NAME:                                                                             \
        list break;
#include "world/journal/manifest.def"
    }
    return count;
}
