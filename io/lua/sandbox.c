#include "io/lua/sandbox.h"

#include "base/memory.h"
#include "io/files/input.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { STEPS_PER_HOOK = 250, STEPS_PER_LOOK = 500, BYTES_PER_READ = 1024, STRING_HEADER = 32 };
enum { BLOCK_OVERHEAD = 32 }; /* ours and malloc's */

static double processor_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void record(const kiln_sandbox *sandbox, int line, const char *cause)
{
    if (line > 0)
        kiln_record_failure(sandbox->ctx, KILN_ERR_INPUT, "%s:%d: %s", sandbox->path, line, cause);
    else
        kiln_record_failure(sandbox->ctx, KILN_ERR_INPUT, "%s: %s", sandbox->path, cause);
}

static _Noreturn void jump_out(lua_State *lua)
{
    lua_settop(lua, lua_gettop(lua) + (lua_gettop(lua) == 0)); /* any value will do as the error */
    lua_error(lua);
    __builtin_unreachable();
}

void kiln_lua_fail(lua_State *lua, int line, const char *format, ...)
{
    char cause[KILN_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    record(kiln_lua_sandbox(lua), line, cause);
    jump_out(lua);
}

void kiln_lua_need(lua_State *lua, bool succeeded)
{
    if (!succeeded)
        jump_out(lua);
}

int kiln_lua_line(lua_State *lua)
{
    lua_Debug frame;
    for (int level = 0; lua_getstack(lua, level, &frame); level++)
        if (lua_getinfo(lua, "l", &frame) && frame.currentline > 0)
            return frame.currentline;
    return 0;
}

void kiln_lua_spend(lua_State *lua, double steps)
{
    kiln_sandbox *sandbox = kiln_lua_sandbox(lua);
    sandbox->steps += steps;
    if (sandbox->steps < sandbox->next_look)
        return;
    sandbox->next_look = sandbox->steps + STEPS_PER_LOOK;
    if (sandbox->steps > KILN_LUA_STEPS || processor_seconds() > sandbox->deadline)
        kiln_lua_fail(lua, kiln_lua_line(lua),
                      "the file runs for too long; it may take %d million steps and %d seconds",
                      KILN_LUA_STEPS / 1000000, KILN_LUA_SECONDS);
    kiln_lua_need(lua, kiln_still_wanted(sandbox->ctx));
}

static void count_steps(lua_State *lua, lua_Debug *frame)
{
    (void)frame;
    kiln_lua_spend(lua, STEPS_PER_HOOK);
}

/* A refusal is final: otherwise a file could sit at the cap and force a collection at each step. */
static void *allocate(void *user, void *old, size_t old_size, size_t size)
{
    kiln_sandbox *sandbox = user;
    const size_t held = old ? old_size : 0; /* a new block's `old_size` tells its type */
    const size_t others = sandbox->memory - (old ? held + BLOCK_OVERHEAD : 0);
    void *block = NULL;
    if (size > 0) {
        if (!old && old_size == LUA_TSTRING && size > KILN_LUA_STRING_BYTES + STRING_HEADER)
            sandbox->refusal = "a string is too long; the limit is 64 KiB";
        else if ((double)others + (double)size > KILN_LUA_MEMORY)
            sandbox->refusal = "the file takes too much memory; the limit is 128 MiB";
        if (sandbox->refusal || sandbox->ctx->status != KILN_OK ||
            !(block = kiln_alloc(sandbox->ctx, size, 1)))
            return NULL;
        if (old)
            memcpy(block, old, held < size ? held : size);
    }
    kiln_free(old);
    sandbox->memory = others + (size > 0 ? size + BLOCK_OVERHEAD : 0);
    return block;
}

/* Some text takes quadratic time to compile, so the clock is read between small pieces. */
static const char *read_piece(lua_State *lua, void *user, size_t *size)
{
    kiln_sandbox *sandbox = user;
    const size_t left = sandbox->size - sandbox->parsed;
    kiln_lua_spend(lua, BYTES_PER_READ);
    *size = left < BYTES_PER_READ ? left : BYTES_PER_READ;
    sandbox->parsed += *size;
    return sandbox->text + sandbox->parsed - *size;
}

/* The chunk has no name, so Lua's own messages start with ":LINE: ". */
static void record_error(const kiln_sandbox *sandbox, lua_State *lua)
{
    int line = kiln_lua_line(lua);
    const char *cause = sandbox->refusal;
    if (!cause)
        cause = lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "the file called error";
    if (cause[0] == ':') {
        char *end;
        const long stated = strtol(cause + 1, &end, 10);
        if (end[0] == ':' && end[1] == ' ') {
            line = stated > 0 && stated <= KILN_LUA_FILE_BYTES ? (int)stated : line;
            cause = end + 2;
        }
    }
    /* Lua names a stray byte by its number, which would tell the author nothing. */
    const char *stray = strstr(cause, "near '<\\");
    if (stray && strtol(stray + strlen("near '<\\"), NULL, 10) > 127)
        cause = "a character that is not ASCII, such as a curly quote, a dash or an accent, stands "
                "outside quotes; type plain ones";
    record(sandbox, line, cause);
}

/* The file runs as a coroutine, whose stack outlives an error and so still tells the line. */
static int run_file(lua_State *lua)
{
    kiln_sandbox *sandbox = kiln_lua_sandbox(lua);
    sandbox->open(lua);
    lua_State *file = lua_newthread(lua);
    lua_sethook(file, count_steps, LUA_MASKCOUNT, STEPS_PER_HOOK);
    int result_count;
    if (lua_load(file, read_piece, sandbox, "=", "t") != LUA_OK ||
        lua_resume(file, lua, 0, &result_count) != LUA_OK) {
        record_error(sandbox, file);
        jump_out(lua);
    }
    lua_settop(lua, 2);
    lua_call(lua, 1, 0);
    return 0;
}

static bool run_text(kiln_sandbox *sandbox, lua_CFunction harvest, void *user)
{
    sandbox->deadline = processor_seconds() + KILN_LUA_SECONDS;
    lua_State *lua = lua_newstate(allocate, sandbox);
    if (!lua)
        return false;
    *(kiln_sandbox **)lua_getextraspace(lua) = sandbox;
    lua_pushcfunction(lua, run_file);
    lua_pushcfunction(lua, harvest);
    lua_pushlightuserdata(lua, user);
    if (lua_pcall(lua, 2, 0, 0) != LUA_OK)
        record_error(sandbox, lua);
    lua_close(lua);
    return sandbox->ctx->status == KILN_OK;
}

/* Text that was pasted from a web page has no-break spaces. Those within quotes are kept. */
static void blank_no_break_spaces(char *text)
{
    for (char quote = 0; *text; text++) {
        if (quote && *text == '\\' && text[1])
            text++;
        else if (*text == quote || *text == '\n' || *text == '\r')
            quote = 0;
        else if (!quote && (*text == '"' || *text == '\''))
            quote = *text;
        else if (!quote && text[0] == '\xc2' && text[1] == '\xa0')
            text[0] = text[1] = ' ';
    }
}

bool kiln_lua_run(kiln_sandbox *sandbox, lua_CFunction harvest, void *user)
{
    kiln_bytes bytes;
    if (!kiln_input_read(sandbox->ctx, sandbox->path, KILN_LUA_FILE_BYTES, &bytes))
        return false;
    blank_no_break_spaces((char *)bytes.data);
    sandbox->text = (const char *)bytes.data;
    sandbox->size = bytes.size;
    sandbox->parsed = strncmp(sandbox->text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    const bool is_text =
        strlen(sandbox->text) == bytes.size && sandbox->text[sandbox->parsed] != LUA_SIGNATURE[0];
    if (!is_text)
        record(sandbox, 0, "the file is UTF-16 or binary; save it as UTF-8 text");
    const bool ok = is_text && run_text(sandbox, harvest, user);
    kiln_free(bytes.data);
    sandbox->text = NULL;
    return ok;
}
