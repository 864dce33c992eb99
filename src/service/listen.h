/* A listening TCP socket, and the names by which it may be asked for. */
#ifndef CHIRP_SERVICE_LISTEN_H
#define CHIRP_SERVICE_LISTEN_H

#include "chirp/error.h"

#include <stdbool.h>

typedef struct {
    int descriptor;
    char host[256];    /* as it was given */
    char address[320]; /* HOST:PORT, with the port that it got */
    bool is_loopback;
} chirp_listener;

/* `address` is HOST:PORT or [HOST]:PORT. With `may_move`, any free port stands in for one that is
 * taken. The caller closes the descriptor. */
chirp_status chirp_listen(const char *address, bool may_move, chirp_listener *out,
                          chirp_error *err);

/* Whether to answer a request with this Host header, which may be NULL. Any web page can point a
 * name of its own at the loopback address and then read from it, so there no other name will do
 * than localhost, the listener's own, or an address. */
bool chirp_listener_admits(const chirp_listener *listener, const char *host_header);

#endif
