#include "kubectl-mpijob/cluster/http/client.h"

#include <stdlib.h>

#include "core/base/map.h"
#include "core/base/terminal.h"
#include "core/base/text.h"
#include "kubectl-mpijob/cluster/auth/credentials.h"
#include "kubectl-mpijob/cluster/net/clock.h"

enum {
	MOST_AT_ONCE = 8,
	MOST_ATTEMPTS = 4,
	MOST_ATTEMPTS_THAT_TIME_OUT = 2,
	MOST_ATTEMPTS_WHEN_ASKED_TO_WAIT = 10,
	MOST_SECONDS_WAITING = 30,
	MOST_RENEWALS = 3,
	MOST_WARNINGS = 10,
	POLL_MILLISECONDS = 20,
};

static const double FIRST_PAUSE_SECONDS = 0.1;

struct request {
	struct request *next;
	const char *path;
	const struct reply_handler *handler;
	void *context;
	struct transfer transfer;
	struct request_limits limits;
	bool is_relayed;
	CURLcode setup_result;
	int attempts;
	int renewals; /* the client's, when it was last sent */
	double sent, not_before, waited;
};

struct client {
	struct connection *connection;
	CURLM *multi;
	struct request *requests; /* those not yet ended, oldest first */
	struct arena run_arena;   /* the requests, until client_run returns */
	struct arena arena;
	struct map warnings_shown;
	int64_t date;
	int renewals;   /* of the credentials */
	bool may_renew; /* they are the first, or the server has accepted them */
};

struct client *client_open(struct connection *connection)
{
	struct client *client = xcalloc(1, sizeof(*client));
	client->connection = connection;
	client->may_renew = true;
	client->multi = libcurl.multi_init();
	return client;
}

/* Starts what is due and has room, and lets libcurl send and receive without waiting. */
static void advance(struct client *client)
{
	int running = 0;
	for (struct request *request = client->requests; request; request = request->next)
		running += request->transfer.handle != NULL;
	double now = clock_now();
	for (struct request *request = client->requests; request; request = request->next) {
		if (request->transfer.handle || request->not_before > now || running >= MOST_AT_ONCE)
			continue;
		running++;
		request->attempts++;
		request->renewals = client->renewals;
		request->sent = now;
		request->setup_result = transfer_prepare(&request->transfer, client->connection,
		                                         request->path, request->limits);
		if (request->setup_result == CURLE_OK &&
		    libcurl.multi_add_handle(client->multi, request->transfer.handle) != CURLM_OK)
			request->setup_result = CURLE_FAILED_INIT;
	}
	libcurl.multi_perform(client->multi, &running);
}

static struct request *enqueue(struct client *client, const char *path,
                               const struct reply_handler *handler, void *context)
{
	struct request **link = &client->requests, *request = NEW(&client->run_arena, struct request);
	request->path = arena_strdup(&client->run_arena, path);
	request->handler = handler;
	request->context = context;
	while (*link)
		link = &(*link)->next;
	*link = request;
	return request;
}

struct request *client_get(struct client *client, const char *path,
                           const struct reply_handler *handler, void *context)
{
	struct request *request = enqueue(client, path, handler, context);
	advance(client);
	return request;
}

void client_get_once(struct client *client, const char *path, struct request_limits limits,
                     const struct reply_handler *handler, void *context)
{
	struct request *request = enqueue(client, path, handler, context);
	request->limits = limits;
	request->is_relayed = true;
	advance(client);
}

static void end_attempt(struct client *client, struct request *request)
{
	if (request->transfer.handle)
		libcurl.multi_remove_handle(client->multi, request->transfer.handle);
	transfer_release(&request->transfer);
}

void client_cancel(struct client *client, struct request *request)
{
	end_attempt(client, request);
	struct request **link = &client->requests;
	while (*link != request)
		link = &(*link)->next;
	*link = request->next;
}

static bool may_pass(CURLcode code, long status)
{
	if (code == CURLE_OK)
		return status == HTTP_OK || status == HTTP_TOO_MANY_REQUESTS || status >= HTTP_SERVER_ERROR;
	return code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR || code == CURLE_GOT_NOTHING ||
	       code == CURLE_PARTIAL_FILE || code == CURLE_OPERATION_TIMEDOUT ||
	       code == CURLE_BAD_CONTENT_ENCODING || code == CURLE_SSL_CONNECT_ERROR;
}

static bool plan_retry(struct request *request, CURLcode code, long status)
{
	curl_off_t asked = 0;
	libcurl.easy_getinfo(request->transfer.handle, CURLINFO_RETRY_AFTER, &asked);
	int most = asked > 0                          ? MOST_ATTEMPTS_WHEN_ASKED_TO_WAIT
	           : code == CURLE_OPERATION_TIMEDOUT ? MOST_ATTEMPTS_THAT_TIME_OUT
	                                              : MOST_ATTEMPTS;
	double pause = asked > 0 ? (double)asked : FIRST_PAUSE_SECONDS * (1 << (request->attempts - 1));
	request->waited += pause;
	request->not_before = clock_now() + pause;
	return !request->is_relayed && may_pass(code, status) && request->attempts < most &&
	       request->waited <= MOST_SECONDS_WAITING;
}

static const char *reason_for(struct arena *arena, CURLcode code, long status)
{
	if (code == CURLE_OPERATION_TIMEDOUT)
		return "timed out";
	if (code != CURLE_OK)
		return code == CURLE_WRITE_ERROR ? "reply too large" : "connection failed";
	switch (status) {
	case HTTP_OK:
		return "malformed reply";
	case HTTP_FORBIDDEN:
		return "forbidden";
	case HTTP_TOO_MANY_REQUESTS:
		return "too many requests";
	default:
		return arena_printf(arena, "HTTP status %ld", status);
	}
}

static void refuse(struct client *client, struct request *request, CURLcode code, long status)
{
	struct transfer *transfer = &request->transfer;
	struct http_refusal refusal = {.status = status,
	                               .reason = reason_for(&transfer->arena, code, status),
	                               .body = buffer_text(&transfer->body)};
	if (code != CURLE_OK) {
		transfer_explain(transfer, client->connection, code, &refusal.failure);
	} else {
		fail(&refusal.failure, "cannot read from \"%s\": %s", client->connection->address,
		     refusal.reason);
		fail_hint(&refusal.failure,
		          status != HTTP_OK && may_pass(code, status)
		              ? "the API server is busy or down; try again later"
		              : "check that this is the API server, not a login page or a proxy");
	}
	request->handler->refused(request->context, &refusal);
}

static void show_warnings(struct client *client, string_list warnings, struct progress *progress)
{
	EACH(warning, warnings) {
		if (map_get(&client->warnings_shown, warning) ||
		    client->warnings_shown.count >= MOST_WARNINGS)
			continue;
		map_put(&client->arena, &client->warnings_shown, arena_strdup(&client->arena, warning),
		        client);
		progress_erase(progress);
		struct page page = page_for(stderr);
		page_add(&page, TONE_WARNING, "warning: ");
		page_wrap(&page, TONE_PLAIN, page.column, "%s", warning);
		page_end_line(&page);
		page_print(&page, stderr);
	}
}

const char *client_login_advice(struct client *client)
{
	return credentials_advice(&client->arena, client->connection);
}

static bool fail_as_unauthorized(struct client *client, struct failure *failure)
{
	const struct connection *connection = client->connection;
	bool sent = credentials_are_set(&connection->credentials);
	fail(failure, "\"%s\" %s (401 Unauthorized)", connection->address,
	     sent ? "does not accept your credentials" : "wants credentials, and none were sent");
	return fail_hint(failure, "%s", client_login_advice(client));
}

/* A token may end before its stated time. Requests that were sent with it need only be sent again.
 */
static bool retry_with_new_credentials(struct client *client, struct request *request,
                                       struct failure *failure)
{
	end_attempt(client, request);
	if (request->renewals < client->renewals)
		return true;
	bool are_new = false;
	if (client->may_renew && client->renewals < MOST_RENEWALS &&
	    !credentials_renew(&client->arena, client->connection, &are_new, failure))
		return false;
	client->renewals++;
	client->may_renew = false;
	return are_new || fail_as_unauthorized(client, failure);
}

static void log_attempt(const struct client *client, const struct request *request, CURLcode code,
                        long status)
{
	const struct connection *connection = client->connection;
	double milliseconds = (clock_now() - request->sent) * 1000;
	if (code == CURLE_OK)
		connection_log(connection, "GET %s%s %ld in %.0f ms, %zu bytes", connection->address,
		               request->path, status, milliseconds, request->transfer.body.length);
	else
		connection_log(connection, "GET %s%s failed in %.0f ms: %s", connection->address,
		               request->path, milliseconds, libcurl.easy_strerror(code));
}

static bool conclude(struct client *client, struct request *request, CURLcode code,
                     struct progress *progress, struct failure *failure)
{
	const struct buffer *body = &request->transfer.body;
	long status = HTTP_NO_REPLY;
	if (code == CURLE_OK)
		libcurl.easy_getinfo(request->transfer.handle, CURLINFO_RESPONSE_CODE, &status);
	if (client->connection->is_logged || status == HTTP_UNAUTHORIZED)
		progress_erase(progress);
	log_attempt(client, request, code, status);
	if (status == HTTP_UNAUTHORIZED && !request->is_relayed)
		return retry_with_new_credentials(client, request, failure);
	client->may_renew |= status == HTTP_OK && request->renewals == client->renewals;
	if (status != HTTP_OK ||
	    !request->handler->read(request->context, buffer_text(body), body->length)) {
		if (plan_retry(request, code, status)) {
			end_attempt(client, request);
			return true;
		}
		if (request->handler->refused)
			refuse(client, request, code, status);
	}
	client_cancel(client, request);
	return true;
}

static struct request *next_ended(struct client *client, CURLcode *code)
{
	for (struct request *request = client->requests; request; request = request->next) {
		*code = request->setup_result;
		if (*code != CURLE_OK)
			return request;
	}
	int left = 0;
	const CURLMsg *message = libcurl.multi_info_read(client->multi, &left);
	if (!message)
		return NULL;
	struct request *request = client->requests;
	while (request && request->transfer.handle != message->easy_handle)
		request = request->next;
	*code = message->data.result;
	return request;
}

bool client_run(struct client *client, struct progress *progress, struct failure *failure)
{
	bool authorized = true;
	while (client->requests && authorized) {
		advance(client);
		CURLcode code = CURLE_OK;
		struct request *ended = next_ended(client, &code);
		if (ended) {
			show_warnings(client, ended->transfer.warnings, progress);
			client->date = GREATER(client->date, ended->transfer.date);
			authorized = conclude(client, ended, code, progress, failure);
		} else {
			libcurl.multi_poll(client->multi, NULL, 0, POLL_MILLISECONDS, NULL);
		}
		progress_draw(progress);
	}
	while (client->requests)
		client_cancel(client, client->requests);
	arena_release(&client->run_arena);
	return authorized;
}

int64_t client_time(const struct client *client)
{
	return client->date > 0 ? client->date : time(NULL);
}

void client_close(struct client *client)
{
	if (!client)
		return;
	libcurl.multi_cleanup(client->multi);
	arena_release(&client->arena);
	free(client);
}
