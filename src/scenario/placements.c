// The placements are a table of whole numbers, which is packed a column at a time by frame of
// reference: the column's least value, the bits that its range needs, and then each value less the
// least in that many bits. A column that is all alike, as heights often are, takes none. Agents are
// stored as differences that are alike when they come in the world's order. The bits are written
// six to a character, lowest first, in base64's alphabet for URLs.
//
// Recordings hold this text, so it never changes.
#include "scenario/placements.h"

#include <assert.h>
#include <string.h>

#include "json/write.h"

enum { SLOT, SERIAL, HEADING, X, Y, Z, STEP_X, STEP_Y, STEP_Z, COLUMNS };
enum {
    DIGIT_BITS = 6,
    COUNT_BITS = 24,
    WIDEST = 48,       // bits, which hold the difference of any two coordinates
    LEAST_X_BITS = 16, // so that a short text cannot stand for a vast table
};

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

static void row_of(const Placement *placements, uint32_t index, int64_t row[COLUMNS])
{
    const Placement *placement = &placements[index];
    const Motion *motion = &placement->motion;
    int64_t slot = slot_of_handle(placement->agent);
    const double lengths[] = {motion->position.x, motion->position.y, motion->position.z,
                              motion->velocity.x, motion->velocity.y, motion->velocity.z};
    row[SLOT] = slot - index;
    row[SERIAL] = serial_of_handle(placement->agent) - slot;
    row[HEADING] = placement->heading;
    for (int i = X; i < COLUMNS; i++)
        row[i] = (int64_t)(lengths[i - X] * FINE_STEPS);
}

static bool placement_from(const int64_t row[COLUMNS], uint32_t index, Placement *placement)
{
    int64_t slot = row[SLOT] + index, serial = row[SERIAL] + slot;
    double lengths[COLUMNS];
    bool fits = slot >= 0 && slot < MAX_SLOTS && serial > 0 && serial <= UINT32_MAX &&
                row[HEADING] >= HEADING_KEPT && row[HEADING] < FULL_TURN;
    for (int i = X; i < COLUMNS; i++) {
        lengths[i] = (double)row[i] / FINE_STEPS;
        fits &= fabs(lengths[i]) <= MAX_COORDINATE;
    }
    *placement = (Placement){
        (double)serial * MAX_SLOTS + (double)slot,
        {{lengths[X], lengths[Y], lengths[Z]}, {lengths[STEP_X], lengths[STEP_Y], lengths[STEP_Z]}},
        fits ? (int32_t)row[HEADING] : 0};
    return fits;
}

typedef struct {
    int64_t least;
    unsigned width;
} Frame;

static unsigned width_of(uint64_t number)
{
    return number > 0 ? 64 - (unsigned)__builtin_clzll(number) : 0;
}

// A cursor in the text, and the bits that lie between it and the table.
typedef struct {
    char *at;
    uint64_t bits;
    unsigned count;
} Packer;

static inline void put_bits(Packer *packer, uint64_t bits, unsigned width)
{
    packer->bits |= bits << packer->count;
    for (packer->count += width; packer->count >= DIGIT_BITS; packer->count -= DIGIT_BITS) {
        *packer->at++ = alphabet[packer->bits % 64];
        packer->bits >>= DIGIT_BITS;
    }
}

// Its size, and then its sign and magnitude.
static void put_signed(Packer *packer, int64_t number)
{
    uint64_t folded = (uint64_t)(number < 0 ? -number : number) << 1 | (number < 0);
    put_bits(packer, width_of(folded), DIGIT_BITS);
    put_bits(packer, folded, width_of(folded));
}

static void find_frames(const Placement *placements, uint32_t count, Frame frames[COLUMNS])
{
    int64_t least[COLUMNS], most[COLUMNS], row[COLUMNS];
    row_of(placements, 0, least);
    row_of(placements, 0, most);
    for (uint32_t index = 1; index < count; index++) {
        row_of(placements, index, row);
        for (int i = 0; i < COLUMNS; i++) {
            least[i] = row[i] < least[i] ? row[i] : least[i];
            most[i] = row[i] > most[i] ? row[i] : most[i];
        }
    }
    for (int i = 0; i < COLUMNS; i++)
        frames[i] = (Frame){least[i], width_of((uint64_t)(most[i] - least[i]))};
    if (frames[X].width < LEAST_X_BITS)
        frames[X].width = LEAST_X_BITS;
}

void placements_pack(const Placement *placements, uint32_t count, Buffer *out)
{
    assert(count > 0 && count <= MAX_AGENTS);
    Frame frames[COLUMNS];
    find_frames(placements, count, frames);
    size_t bits = COUNT_BITS + COLUMNS * (2 * DIGIT_BITS + WIDEST);
    for (int i = 0; i < COLUMNS; i++)
        bits += (size_t)frames[i].width * count;
    char *start = buffer_room(out, bits / DIGIT_BITS + 1);
    if (!start)
        return;
    Packer packer = {start};
    put_bits(&packer, count, COUNT_BITS);
    for (int i = 0; i < COLUMNS; i++) {
        put_signed(&packer, frames[i].least);
        put_bits(&packer, frames[i].width, DIGIT_BITS);
    }
    for (uint32_t index = 0; index < count; index++) {
        int64_t row[COLUMNS];
        row_of(placements, index, row);
        for (int i = 0; i < COLUMNS; i++)
            put_bits(&packer, (uint64_t)(row[i] - frames[i].least), frames[i].width);
    }
    put_bits(&packer, 0, DIGIT_BITS - 1);
    buffer_end_at(out, packer.at);
}

typedef struct {
    const char *at;
    uint64_t bits;
    unsigned count;
    bool damaged; // it has met what is not a digit, such as the end, or a width that is too great
} Unpacker;

static int digit_of(char letter)
{
    return letter >= 'a' && letter <= 'z'   ? letter - 'a' + 26
           : letter >= 'A' && letter <= 'Z' ? letter - 'A'
           : letter >= '0' && letter <= '9' ? letter - '0' + 52
           : letter == '-'                  ? 62
           : letter == '_'                  ? 63
                                            : -1;
}

static uint64_t take_bits(Unpacker *unpacker, unsigned width)
{
    unpacker->damaged |= width > WIDEST;
    for (; !unpacker->damaged && unpacker->count < width; unpacker->count += DIGIT_BITS) {
        int digit = digit_of(*unpacker->at++);
        unpacker->damaged = digit < 0;
        unpacker->bits |= (uint64_t)(digit & 63) << unpacker->count;
    }
    if (unpacker->damaged)
        return 0;
    uint64_t bits = unpacker->bits & (((uint64_t)1 << width) - 1);
    unpacker->bits >>= width;
    unpacker->count -= width;
    return bits;
}

// Returns the count, or 0 unless the rest of the text is of just the length that these call for.
static uint32_t take_frames(Unpacker *unpacker, Frame frames[COLUMNS])
{
    uint64_t count = take_bits(unpacker, COUNT_BITS), bits = 0;
    for (int i = 0; i < COLUMNS; i++) {
        uint64_t folded = take_bits(unpacker, (unsigned)take_bits(unpacker, DIGIT_BITS));
        frames[i].least = folded & 1 ? -(int64_t)(folded >> 1) : (int64_t)(folded >> 1);
        frames[i].width = (unsigned)take_bits(unpacker, DIGIT_BITS);
        bits += frames[i].width * count;
    }
    if (unpacker->damaged || count > MAX_AGENTS || frames[X].width < LEAST_X_BITS)
        return 0;
    uint64_t left = strlen(unpacker->at) * DIGIT_BITS + unpacker->count;
    return left >= bits && left < bits + DIGIT_BITS ? (uint32_t)count : 0;
}

uint32_t placements_count(const char *text)
{
    Frame frames[COLUMNS];
    return take_frames(&(Unpacker){text}, frames);
}

bool placements_unpack(const char *text, Placement *placements)
{
    Unpacker unpacker = {text};
    Frame frames[COLUMNS];
    uint32_t count = take_frames(&unpacker, frames);
    for (uint32_t index = 0; index < count; index++) {
        int64_t row[COLUMNS];
        for (int i = 0; i < COLUMNS; i++)
            row[i] = frames[i].least + (int64_t)take_bits(&unpacker, frames[i].width);
        if (unpacker.damaged || !placement_from(row, index, &placements[index]))
            return false;
    }
    return count > 0;
}

void json_command(Buffer *out, const Command *command)
{
    if (command->json) {
        json_raw(out, command->json);
        return;
    }
    assert(command->kind == COMMAND_PLACE);
    json_raw(out, "{\"command\":\"place\",\"packed\":\"");
    placements_pack(command->place.items, command->place.count, out);
    buffer_text(out, "\"}");
}
