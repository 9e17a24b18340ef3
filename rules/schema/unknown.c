/* A field that its map does not have, and what its author most likely meant. */

#include "core/base/text.h"
#include "rules/schema/placement.h"

enum { FIELDS_SHOWN = 10 };

/* Those of the jobs are in their types. */
static const struct {
	const char *kind;
	struct counterpart counterpart;
} counterparts[] = {
	{"ClusterQueue", {"cohort", "cohortName", NULL}},
	{"ClusterQueue", {"cohortName", "cohort", NULL}},
	{"Cohort", {"parent", "parentName", NULL}},
	{"Cohort", {"parentName", "parent", NULL}},
	{"ClusterQueue",
     {"admissionChecks", NULL,
      "list them as admissionChecksStrategy: {admissionChecks: [{name: NAME}]}"}},
	{"Workload", {"priorityClassName", NULL, "name the class in priorityClassRef"}},
};

struct unknown {
	struct walk *walk;
	const struct node *member;
	const struct shape *shape; /* of its map */
};

static struct finding *report_unknown(const struct unknown *unknown)
{
	struct walk *walk = unknown->walk;
	return report_key(walk->review, &rule_unknown_field, unknown->member,
	                  "unknown field \"%.80s\" in %s", unknown->member->key,
	                  walk_place(walk, unknown->member->parent));
}

static void suggest_name(const struct unknown *unknown, const char *name, bool certain)
{
	struct walk *walk = unknown->walk;
	const struct node *map = unknown->member->parent;
	struct finding *finding = report_unknown(unknown);
	walk_explain(walk, map, name);
	if (node_member(map, name)) {
		hint(walk->review, "if it means \"%s\", merge it into the one that is already there", name);
		return;
	}
	if (certain && walk_suits(walk, unknown->member, shape_child(unknown->shape, name)))
		finding->repair = (struct repair){.action = REPAIR_RENAME, .text = name};
	hint(walk->review, "did you mean \"%s\"?", name);
}

static const struct counterpart *counterpart_of(const struct kind_table *table, const char *field)
{
	const struct job_type *type = job_type_named(table->api_version, table->kind);
	for (const struct counterpart *own = type ? type->counterparts : NULL; own && own->field; own++)
		if (text_equal(own->field, field))
			return own;
	for (size_t i = 0; i < ARRAY_SIZE(counterparts); i++)
		if (text_equal(counterparts[i].kind, table->kind) &&
		    text_equal(counterparts[i].counterpart.field, field))
			return &counterparts[i].counterpart;
	return NULL;
}

static bool suggest_counterpart(const struct unknown *unknown)
{
	const struct node *member = unknown->member;
	const struct counterpart *counterpart = counterpart_of(unknown->walk->table, member->key);
	if (!counterpart || member->parent != node_get(unknown->walk->review->root, "spec"))
		return false;
	if (counterpart->advice) {
		report_unknown(unknown);
		hint(unknown->walk->review, "%s", counterpart->advice);
		return true;
	}
	if (!shape_field(unknown->shape, counterpart->successor))
		return false;
	suggest_name(unknown, counterpart->successor, true);
	return true;
}

static bool table_has(const struct unknown *unknown, const struct kind_table *other)
{
	const struct kind_table *own = unknown->walk->table;
	return text_equal(other->kind, own->kind) && text_equal(other->group, own->group) &&
	       shape_at(other->shape, unknown->walk->review->root, unknown->member);
}

static bool suggest_release(const struct unknown *unknown)
{
	struct walk *walk = unknown->walk;
	const struct kind_table *own = walk->table, *found = NULL;
	bool newer = false;
	EACH(other, walk->tables->kinds) {
		if (!newer && other->project == own->project &&
		    text_equal(other->api_version, own->api_version) && table_has(unknown, other)) {
			found = other;
			newer = version_compare(other->release, own->release) > 0;
		}
	}
	if (!found)
		return false;
	report_unknown(unknown);
	hint(walk->review,
	     "%s lacks it, and %s is the %s release known to have it; remove it, or name "
	     "yours with --release",
	     table_origin(walk->arena, own), version_text(walk->arena, found->release),
	     newer ? "first" : "last");
	return true;
}

static bool suggest_api_version(const struct unknown *unknown)
{
	struct walk *walk = unknown->walk;
	const struct kind_table *found = NULL;
	EACH(other, walk->tables->kinds)
		if (table_has(unknown, other))
			found = other;
	if (!found)
		return false;
	report_unknown(unknown);
	hint(walk->review, "it is a field of %s (%s), not of %s; remove it", found->api_version,
	     table_origin(walk->arena, found), walk->table->api_version);
	return true;
}

static bool follows_latest_move(struct walk *walk, const struct node *from,
                                const struct placement *place)
{
	bool follows = walk->latest_move.from == from && walk->latest_move.into == place->into &&
	               text_equal(walk->latest_move.within, place->within);
	walk->latest_move.from = from;
	walk->latest_move.into = place->into;
	walk->latest_move.within = place->within;
	return follows;
}

/* A map that is yet to be written has a parent and no position, and is no child of that parent. */
static const struct node *unwritten_map(struct arena *arena, const struct node *under,
                                        string_list keys)
{
	EACH(key, keys) {
		struct node *level = node_new(arena, NODE_MAP);
		level->key = key;
		level->parent = (struct node *)under;
		under = level;
	}
	return under;
}

static void suggest_place(const struct unknown *unknown, const struct placement *place)
{
	struct walk *walk = unknown->walk;
	const struct node *member = unknown->member, *into = place->into;
	string_list unwritten = text_split(walk->arena, place->within, ".");
	walk_explain(walk, into, unwritten.count ? unwritten.items[0] : member->key);
	if (into->type == NODE_NULL)
		walk_explain(walk, into->parent, into->key);
	if (follows_latest_move(walk, member->parent, place)) {
		struct finding *latest = walk->review->findings.items[walk->review->findings.count - 1];
		if (latest->rule == &rule_misplaced_field) {
			latest->hint =
				arena_printf(walk->arena, "%s, and \"%s\" too", latest->hint, member->key);
			walk_flag(walk, member);
			return;
		}
	}
	struct finding *finding =
		report_key(walk->review, &rule_misplaced_field, member, "\"%s\" does not belong in %s",
	               member->key, walk_place(walk, member->parent));
	const struct node *home = unwritten_map(walk->arena, into, unwritten);
	if (place->certain)
		finding->repair = (struct repair){.action = REPAIR_MOVE, .into = home};
	hint(walk->review, "move it into %s", walk_place(walk, home));
	/* What the map there says is incomplete without this field. */
	walk_flag(walk, into);
}

/* A level too many: every field under it is one that its own map lacks. */
static bool suggest_flattening(const struct unknown *unknown)
{
	struct walk *walk = unknown->walk;
	const struct node *member = unknown->member;
	bool fits = true;
	if (member->type != NODE_MAP || !member->count)
		return false;
	EACH_CHILD(inner, member) {
		const struct shape *shape = shape_child(unknown->shape, inner->key);
		if (!shape || node_member(member->parent, inner->key))
			return false;
		fits = fits && walk_suits(walk, inner, shape);
	}
	EACH_CHILD(inner, member)
		walk_explain(walk, member->parent, inner->key);
	report_unknown(unknown)->repair.action = fits ? REPAIR_FLATTEN : REPAIR_NONE;
	hint(walk->review, "remove this level, and put its fields directly in %s",
	     walk_place(walk, member->parent));
	return true;
}

static void list_fields(const struct unknown *unknown)
{
	struct walk *walk = unknown->walk;
	string_list names = {0};
	EACH_AT(field, *unknown->shape->record)
		PUSH(walk->arena, names, field->name);
	struct finding *finding = report_unknown(unknown);
	if (walk->approximate)
		finding->severity = SEVERITY_WARNING;
	/* It may well be the required field that the map lacks. */
	walk_explain(walk, unknown->member->parent, NULL);
	if (names.count)
		hint(walk->review, "remove it; the field%s here %s %s", plural(names.count),
		     names.count == 1 ? "is" : "are", text_join(walk->arena, names, " and ", FIELDS_SHOWN));
	else
		hint(walk->review, "remove it: the CRD of %s allows no fields here",
		     table_origin(walk->arena, walk->table));
}

void report_unknown_field(struct walk *walk, const struct node *member, const struct shape *shape)
{
	const struct unknown unknown = {walk, member, shape};
	if (suggest_counterpart(&unknown) || suggest_release(&unknown))
		return;
	struct suggestion spelling = {.typed = member->key};
	EACH_AT(field, *shape->record)
		suggestion_offer(&spelling, field->name);
	struct placement place = find_placement(walk, member);
	bool respelt_fits = spelling.best && !node_member(member->parent, spelling.best) &&
	                    walk_fits(walk, member, shape_child(shape, spelling.best));
	if (respelt_fits || (spelling.best && !place.is_near)) {
		suggest_name(&unknown, spelling.best, !spelling.tied && !place.is_near);
		return;
	}
	if (!(place.is_near && place.certain) && suggest_flattening(&unknown))
		return;
	if (place.into)
		suggest_place(&unknown, &place);
	else if (!suggest_api_version(&unknown))
		list_fields(&unknown);
}
