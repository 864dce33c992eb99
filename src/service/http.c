#include "service/http.h"

#include "chirp/log.h"
#include "core/text.h"
#include "service/listen.h"

#include <stdlib.h>
#include <string.h>

struct chirp_http {
    chirp_listener listener;
    chirp_http_handler *handler;
    void *context;
    struct MHD_Daemon *daemon;
};

#ifdef CHIRP_HAVE_MICROHTTPD
#include <microhttpd.h>

enum { MOST_CONNECTIONS = 128, IDLE_LIMIT_S = 10 };

static int write_body(const chirp_http *http, const char *host, const char *method,
                      const char *path, FILE *body, const char **type)
{
    if (!chirp_listener_admits(&http->listener, host)) {
        fputs("Ask for localhost or for an IP address; other host names are refused.\n", body);
        return MHD_HTTP_FORBIDDEN;
    }
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0) {
        fputs("This server is read-only.\n", body);
        return MHD_HTTP_METHOD_NOT_ALLOWED;
    }
    return http->handler(http->context, path, body, type);
}

static enum MHD_Result send_body(struct MHD_Connection *connection, int code, const char *type,
                                 char *text, size_t size)
{
    struct MHD_Response *reply = MHD_create_response_from_buffer(size, text, MHD_RESPMEM_MUST_COPY);
    if (!reply)
        return MHD_NO;
    MHD_add_response_header(reply, "Content-Type", type);
    MHD_add_response_header(reply, "Allow", "GET, HEAD");
    MHD_add_response_header(reply, "Cache-Control", "no-store");
    MHD_add_response_header(reply, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(reply, "Content-Security-Policy",
                            "default-src 'none'; script-src 'unsafe-inline'; img-src data:; "
                            "style-src 'unsafe-inline'; connect-src 'self'");
    const enum MHD_Result result = MHD_queue_response(connection, (unsigned)code, reply);
    MHD_destroy_response(reply);
    return result;
}

/* Answering at the first call, before any upload, also closes the connection afterwards. */
static enum MHD_Result answer(void *http, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **request)
{
    (void)version, (void)upload, (void)upload_size, (void)request;
    chirp_text body;
    chirp_error no_memory;
    if (chirp_text_begin(&body, &no_memory) != CHIRP_OK)
        return MHD_NO;
    const char *type = "text/plain; charset=utf-8";
    const char *host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host");
    const int code = write_body(http, host, method, path, body.to, &type);
    const enum MHD_Result result = chirp_text_end(&body, &no_memory) == CHIRP_OK
                                       ? send_body(connection, code, type, body.bytes, body.size)
                                       : MHD_NO;
    chirp_text_free(&body);
    return result;
}

static chirp_status serve(chirp_http *http, const char *address, bool may_move, chirp_error *err)
{
    CHIRP_TRY(chirp_listen(address, may_move, &http->listener, err));
    http->daemon = MHD_start_daemon(
        MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, answer, http,
        MHD_OPTION_LISTEN_SOCKET, http->listener.descriptor, MHD_OPTION_CONNECTION_LIMIT,
        MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT, IDLE_LIMIT_S, MHD_OPTION_END);
    if (!http->daemon) /* which has closed the socket */
        return chirp_fail(err, CHIRP_ERR_IO, "cannot start the server on %s", address);
    chirp_log_info("status page at http://%s/", http->listener.address);
    return CHIRP_OK;
}

void chirp_http_free(chirp_http *http)
{
    if (http && http->daemon)
        MHD_stop_daemon(http->daemon);
    free(http);
}
#else
static chirp_status serve(chirp_http *http, const char *address, bool may_move, chirp_error *err)
{
    (void)http, (void)address, (void)may_move;
    return chirp_fail(err, CHIRP_ERR_CONFIG, "this chirpd was built without libmicrohttpd");
}

void chirp_http_free(chirp_http *http)
{
    free(http);
}
#endif

chirp_status chirp_http_start(const char *address, bool is_required, chirp_http_handler *handler,
                              void *context, chirp_http **out, chirp_error *err)
{
    *out = malloc(sizeof **out);
    if (!*out)
        return chirp_fail_memory(err, "the status server");
    **out = (chirp_http){.handler = handler, .context = context};
    const chirp_status status = serve(*out, address, !is_required, err);
    if (status == CHIRP_OK)
        return status;
    chirp_http_free(*out);
    *out = NULL;
    if (is_required)
        return chirp_fail(err, status, "service.listen: %s", err->message);
    chirp_log_warn("there is no status page: %s", err->message);
    return CHIRP_OK;
}
