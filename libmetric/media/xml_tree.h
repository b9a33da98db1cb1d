// An XML document as a tree of elements, read with Expat.
#ifndef METRIC_MEDIA_XML_TREE_H
#define METRIC_MEDIA_XML_TREE_H

#include "base/memory.h"

struct xml_element {
    struct xml_element *parent, *first_child, *last_child, *next;
    const char *name; // It has no namespace prefix.
    char *text;       // It has no space around it, and is NULL if there is none.
    char strings[];   // The name, then each attribute's name and value, then an empty string.
};

struct xml_tree {
    struct xml_element **all; // They are in the document's order, so the root is first.
    uint32_t count;
};

// Free the tree even if this fails.
metric_status metric_xml_parse(struct xml_tree *tree, const char *text, metric_error *error);
void metric_xml_free(struct xml_tree *tree);

// These return NULL if there is none. The search covers `first`, which may be NULL, and the
// siblings after it.
const struct xml_element *metric_xml_find(const struct xml_element *first, const char *name);
const char *metric_xml_attribute(const struct xml_element *element, const char *name);

#endif
