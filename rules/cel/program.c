#include "rules/cel/program.h"

#include "core/base/text.h"
#include "rules/cel/tokens.h"

struct parser {
	struct arena *arena;
	struct cel_program program;
	struct cel_token token;
	size_t consumed, nesting;
};

/* From the loosest to the tightest. */
static const char *const binary_signs[] = {"||", "&&", "== != < <= > >= in", "+ -", "* / %"};

/* The first problem stands, and no token follows it, so every loop below ends. */
static void stop(struct parser *parser, bool is_invalid, const char *problem)
{
	if (!parser->program.problem) {
		parser->program.problem = problem;
		parser->program.problem_offset = parser->token.start;
		parser->program.is_invalid = is_invalid;
	}
	parser->token.type = TOKEN_END;
}

static void stop_for_lack(struct parser *parser, const char *wanted)
{
	const struct cel_token *token = &parser->token;
	stop(parser, true,
	     token->type == TOKEN_END
	         ? arena_printf(parser->arena, "it ends where %s should be", wanted)
	         : arena_printf(parser->arena, "it has %.*s where %s should be",
	                        (int)LESSER(token->end - token->start, 40),
	                        parser->program.text + token->start, wanted));
}

static void advance(struct parser *parser)
{
	if (parser->program.problem)
		return;
	parser->consumed = parser->token.end;
	parser->token = cel_next_token(parser->arena, parser->program.text, parser->consumed);
	const struct cel_value *literal = parser->token.literal;
	if (literal && cel_failed(literal))
		stop(parser, literal->type == CEL_ERROR, literal->text);
}

/* Takes the next token if it is one of the signs, and returns it; else NULL. */
static const char *take(struct parser *parser, const char *signs)
{
	const char *sign = parser->token.text;
	if (parser->token.type != TOKEN_SIGN || !text_among(sign, signs))
		return NULL;
	advance(parser);
	return sign;
}

static void expect(struct parser *parser, const char *sign)
{
	if (!take(parser, sign))
		stop_for_lack(parser, sign);
}

static void add_operand(struct parser *parser, struct cel_expression *expression,
                        const struct cel_expression *operand)
{
	PUSH(parser->arena, expression->operands, operand);
	expression->depth = GREATER(expression->depth, operand->depth + 1);
	expression->end = parser->consumed;
	if (expression->depth > CEL_MOST_DEPTH)
		stop(parser, false, "it is nested too deeply");
}

static struct cel_expression *begin(struct parser *parser, enum cel_form form, const char *name,
                                    const struct cel_expression *first)
{
	struct cel_expression *expression = NEW(parser->arena, struct cel_expression);
	*expression = (struct cel_expression){
		.form = form, .name = name, .start = first ? first->start : parser->token.start};
	if (first)
		add_operand(parser, expression, first);
	return expression;
}

static const struct cel_expression *parse_expression(struct parser *parser);

static void parse_items(struct parser *parser, struct cel_expression *into, const char *closing)
{
	while (!parser->program.problem && !take(parser, closing)) {
		if (take(parser, "?"))
			stop(parser, false, "optional items are not read");
		add_operand(parser, into, parse_expression(parser));
		if (into->form == CEL_MAP_OF) {
			expect(parser, ":");
			add_operand(parser, into, parse_expression(parser));
		}
		if (!take(parser, ",")) {
			expect(parser, closing);
			return;
		}
	}
}

static const char *parse_name(struct parser *parser)
{
	const char *name = parser->token.type == TOKEN_NAME ? parser->token.text : "";
	if (!*name)
		stop_for_lack(parser, "a name");
	advance(parser);
	return name;
}

static struct cel_expression *parse_primary(struct parser *parser)
{
	struct cel_expression *primary = begin(parser, CEL_LITERAL, NULL, NULL);
	if (parser->token.type == TOKEN_LITERAL) {
		primary->literal = parser->token.literal;
		advance(parser);
	} else if (parser->token.type == TOKEN_NAME || take(parser, ".")) {
		primary->name = parse_name(parser);
		primary->form = take(parser, "(") ? CEL_FUNCTION : CEL_NAME;
		if (primary->form == CEL_FUNCTION)
			parse_items(parser, primary, ")");
	} else if (take(parser, "[")) {
		primary->form = CEL_LIST_OF;
		parse_items(parser, primary, "]");
	} else if (take(parser, "{")) {
		primary->form = CEL_MAP_OF;
		parse_items(parser, primary, "}");
	} else if (take(parser, "(")) {
		size_t start = primary->start;
		*primary = *parse_expression(parser);
		primary->start = start;
		expect(parser, ")");
	} else {
		stop_for_lack(parser, "a value");
	}
	return primary;
}

static const struct cel_expression *parse_member(struct parser *parser)
{
	for (struct cel_expression *member = parse_primary(parser);;) {
		member->end = parser->consumed;
		const char *sign = take(parser, ". [ {");
		if (text_equal(sign, "{"))
			stop(parser, false, "messages are not read");
		if (!sign || parser->program.problem)
			return member;
		member = begin(parser, *sign == '.' ? CEL_SELECT : CEL_INDEX, NULL, member);
		member->is_optional = take(parser, "?");
		if (*sign == '[') {
			add_operand(parser, member, parse_expression(parser));
			expect(parser, "]");
			continue;
		}
		member->name = parse_name(parser);
		if (take(parser, "(")) {
			member->form = CEL_METHOD;
			parse_items(parser, member, ")");
		}
	}
}

static bool descend(struct parser *parser)
{
	if (++parser->nesting > CEL_MOST_DEPTH)
		stop(parser, false, "it is nested too deeply");
	return !parser->program.problem;
}

static const struct cel_expression *parse_unary(struct parser *parser)
{
	size_t start = parser->token.start;
	const char *sign = take(parser, "! -");
	if (!sign)
		return parse_member(parser);
	struct cel_expression *unary = begin(parser, CEL_OPERATOR, sign, NULL);
	unary->start = start;
	if (descend(parser))
		add_operand(parser, unary, parse_unary(parser));
	parser->nesting--;
	return unary;
}

static const struct cel_expression *parse_binary(struct parser *parser, size_t level)
{
	if (level == ARRAY_SIZE(binary_signs))
		return parse_unary(parser);
	const struct cel_expression *left = parse_binary(parser, level + 1);
	for (const char *sign; (sign = take(parser, binary_signs[level]));) {
		struct cel_expression *binary = begin(parser, CEL_OPERATOR, sign, left);
		add_operand(parser, binary, parse_binary(parser, level + 1));
		left = binary;
	}
	return left;
}

static const struct cel_expression *parse_expression(struct parser *parser)
{
	const struct cel_expression *result =
		descend(parser) ? parse_binary(parser, 0) : begin(parser, CEL_LITERAL, NULL, NULL);
	if (take(parser, "?")) {
		struct cel_expression *conditional = begin(parser, CEL_OPERATOR, "?", result);
		add_operand(parser, conditional, parse_binary(parser, 0));
		expect(parser, ":");
		add_operand(parser, conditional, parse_expression(parser));
		result = conditional;
	}
	parser->nesting--;
	return result;
}

struct cel_program cel_parse(struct arena *arena, const char *text)
{
	struct parser parser = {.arena = arena, .program = {.text = text}};
	if (strlen(text) > CEL_MOST_BYTES)
		stop(&parser, false, "it is longer than 10 KiB");
	advance(&parser);
	const struct cel_expression *root = parse_expression(&parser);
	if (parser.token.type != TOKEN_END)
		stop_for_lack(&parser, "an operator");
	parser.program.root = parser.program.problem ? NULL : root;
	return parser.program;
}
