#include "media/xml_tree.h"

#include <expat.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ELEMENTS = 500000,
    MAX_TEXT_BYTES = 8192 // Longer text is cut.
};

struct builder {
    XML_Parser parser;
    struct xml_tree *tree;
    struct xml_element *open;
    metric_status status;
    metric_error *error;
};

static void stop(struct builder *builder, metric_status status)
{
    builder->status = status;
    XML_StopParser(builder->parser, XML_FALSE);
}

static char *put_string(char *to, const char *text)
{
    const size_t size = strlen(text) + 1;
    return (char *)memcpy(to, text, size) + size;
}

static struct xml_element *create_element(const char *name, const char **attributes)
{
    const char *colon = strchr(name, ':');
    size_t size = sizeof(struct xml_element) + strlen(name) + 2;
    for (size_t a = 0; attributes[a]; a++)
        size += strlen(attributes[a]) + 1;
    struct xml_element *element = calloc(1, size);
    if (!element)
        return NULL;
    char *end = put_string(element->strings, name);
    for (size_t a = 0; attributes[a]; a++)
        end = put_string(end, attributes[a]);
    element->name = element->strings + (colon ? colon + 1 - name : 0);
    return element;
}

static void open_element(void *context, const char *name, const char **attributes)
{
    struct builder *builder = context;
    struct xml_tree *tree = builder->tree;
    if (tree->count == MAX_ELEMENTS) {
        stop(builder, FAIL(builder->error, METRIC_ERR_INPUT, "it is over the limit of %d elements",
                           MAX_ELEMENTS));
        return;
    }
    struct xml_element *element = create_element(name, attributes), *parent = builder->open;
    if (!element || !metric_array_grow(&tree->all, &tree->count, sizeof(struct xml_element *))) {
        free(element);
        stop(builder, FAIL_MEMORY(builder->error));
        return;
    }
    tree->all[tree->count - 1] = builder->open = element;
    element->parent = parent;
    if (!parent)
        return;
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = element;
    parent->last_child = element;
}

static bool is_space(char letter)
{
    return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
}

// Expat can hand over one text in several pieces.
static void add_text(void *context, const char *text, int length)
{
    struct builder *builder = context;
    if (builder->status != METRIC_OK)
        return;
    char *old = builder->open->text;
    for (; !old && length && is_space(*text); length--)
        text++;
    if (!length || (old && strlen(old) > MAX_TEXT_BYTES))
        return;
    builder->open->text = metric_print_text("%s%.*s", old ? old : "", length, text);
    free(old);
    if (!builder->open->text)
        stop(builder, FAIL_MEMORY(builder->error));
}

static void close_element(void *context, const char *name)
{
    (void)name;
    struct builder *builder = context;
    if (builder->status != METRIC_OK)
        return;
    char *text = builder->open->text;
    for (size_t length = text ? strlen(text) : 0; length && is_space(text[length - 1]);)
        text[--length] = '\0';
    builder->open = builder->open->parent;
}

metric_status metric_xml_parse(struct xml_tree *tree, const char *text, metric_error *error)
{
    *tree = (struct xml_tree){0};
    struct builder builder = {.parser = XML_ParserCreate(NULL), .tree = tree, .error = error};
    if (!builder.parser)
        return FAIL_MEMORY(error);
    XML_SetUserData(builder.parser, &builder);
    XML_SetElementHandler(builder.parser, open_element, close_element);
    XML_SetCharacterDataHandler(builder.parser, add_text);
    if (XML_Parse(builder.parser, text, (int)strlen(text), XML_TRUE) != XML_STATUS_OK &&
        builder.status == METRIC_OK) {
        const enum XML_Error code = XML_GetErrorCode(builder.parser);
        builder.status =
            FAIL(error, code == XML_ERROR_NO_MEMORY ? METRIC_ERR_MEMORY : METRIC_ERR_INPUT,
                 "line %lu: %s", XML_GetCurrentLineNumber(builder.parser), XML_ErrorString(code));
    }
    XML_ParserFree(builder.parser);
    return builder.status;
}

void metric_xml_free(struct xml_tree *tree)
{
    for (uint32_t e = 0; e < tree->count; e++) {
        free(tree->all[e]->text);
        free(tree->all[e]);
    }
    free(tree->all);
}

const struct xml_element *metric_xml_find(const struct xml_element *first, const char *name)
{
    while (first && strcmp(first->name, name) != 0)
        first = first->next;
    return first;
}

static const char *next_string(const char *text)
{
    return text + strlen(text) + 1;
}

const char *metric_xml_attribute(const struct xml_element *element, const char *name)
{
    for (const char *key = next_string(element->strings); *key;
         key = next_string(next_string(key))) {
        if (!strcmp(key, name))
            return next_string(key);
    }
    return NULL;
}
