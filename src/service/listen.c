#include "service/listen.h"

#include "chirp/log.h"
#include "config/value.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} socket_address;

/* Copies the host out of HOST or [HOST] and what follows, and gives the latter. */
static const char *split_host(const char *text, char *host, size_t size)
{
    const bool bracketed = *text == '[' && strchr(text, ']');
    const size_t length = strcspn(text + bracketed, bracketed ? "]" : ":");
    snprintf(host, size, "%.*s", (int)length, text + bracketed);
    return text + length + (bracketed ? 2 : 0);
}

static in_port_t *port_of(socket_address *address)
{
    return address->any.sa_family == AF_INET6 ? &address->v6.sin6_port : &address->v4.sin_port;
}

static bool is_loopback(const socket_address *address)
{
    const struct in6_addr *v6 = &address->v6.sin6_addr;
    if (address->any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(v6) ||
               (IN6_IS_ADDR_V4MAPPED(v6) && v6->s6_addr[12] == IN_LOOPBACKNET);
    return ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

static chirp_status resolve(const char *text, chirp_listener *listener, socket_address *out,
                            chirp_error *err)
{
    const char *rest = split_host(text, listener->host, sizeof listener->host);
    int64_t port;
    if (!*listener->host || *rest != ':' ||
        chirp_value_integer(rest + 1, 0, UINT16_MAX, &port, err) != CHIRP_OK)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "'%s' is not HOST:PORT, as in 127.0.0.1:8642 or [::1]:8642", text);
    struct addrinfo *found;
    const int cause =
        getaddrinfo(listener->host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (cause != 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "%s: %s", listener->host, gai_strerror(cause));
    memcpy(out, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    *port_of(out) = htons((uint16_t)port);
    return CHIRP_OK;
}

/* Gives 0, or the cause of the failure. Fills in the port that it got. */
static int open_socket(socket_address *address, int *out)
{
    socklen_t size = sizeof *address;
    *out = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (*out < 0)
        return errno;
    if (setsockopt(*out, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(*out, &address->any, size) == 0 && listen(*out, SOMAXCONN) == 0 &&
        getsockname(*out, &address->any, &size) == 0)
        return 0;
    const int cause = errno;
    close(*out);
    return cause;
}

chirp_status chirp_listen(const char *address, bool may_move, chirp_listener *out, chirp_error *err)
{
    socket_address bound = {.v6 = {0}};
    CHIRP_TRY(resolve(address, out, &bound, err));
    int cause = open_socket(&bound, &out->descriptor);
    if (cause == EADDRINUSE && may_move) {
        chirp_log_warn("%s is taken, so a free port is used; set service.listen to fix one",
                       address);
        *port_of(&bound) = 0;
        cause = open_socket(&bound, &out->descriptor);
    }
    if (cause != 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "cannot listen on %s: %s", address,
                          strerror(cause));
    out->is_loopback = is_loopback(&bound);
    snprintf(out->address, sizeof out->address, strchr(out->host, ':') ? "[%s]:%d" : "%s:%d",
             out->host, ntohs(*port_of(&bound)));
    return CHIRP_OK;
}

bool chirp_listener_admits(const chirp_listener *listener, const char *host_header)
{
    if (!listener->is_loopback || !host_header) /* browsers always send one */
        return true;
    char host[sizeof listener->host];
    struct in6_addr parsed;
    split_host(host_header, host, sizeof host);
    return strcasecmp(host, "localhost") == 0 || strcasecmp(host, listener->host) == 0 ||
           inet_pton(AF_INET, host, &parsed) == 1 || inet_pton(AF_INET6, host, &parsed) == 1;
}
