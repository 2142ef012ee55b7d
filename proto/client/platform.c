#include "proto/client/platform.h"

#include "sim/base/error.h"
#include "sim/base/text.h"

#include <limits.h>
#include <string.h>

#ifdef _WIN32
#include <winsock2.h>

#include <windows.h>
#include <ws2tcpip.h>

typedef SOCKET native_socket;
typedef int native_size;
enum {
    TIMED_OUT = WSAETIMEDOUT,
    SEND_FLAGS = 0
};

static int last_problem(void)
{
    return WSAGetLastError();
}

static bool is_unfinished(int problem)
{
    return problem == WSAEWOULDBLOCK || problem == WSAEINTR;
}

static ep_printable describe(int problem)
{
    wchar_t wide[96] = L"";
    char text[3 * sizeof wide / sizeof *wide] = "";
    FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, NULL,
                   (DWORD)problem, 0, wide, sizeof wide / sizeof *wide, NULL);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, sizeof text, NULL, NULL);
    return ep_printable_of("%s(Winsock error %d)", text, problem);
}

static ep_printable describe_lookup(int status)
{
    return describe(status);
}

/// Winsock only counts the calls after the first, and stays up until the process ends.
static void start_sockets(void)
{
    WSAStartup(MAKEWORD(2, 2), &(WSADATA){0});
}

static int open_socket(int family, int type)
{
    SOCKET opened = WSASocketW(family, type, 0, NULL, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
    if (opened == INVALID_SOCKET) {
        return -1;
    }
    ioctlsocket(opened, (long)FIONBIO, &(u_long){1});
    return (int)opened;
}

static void close_socket(int socket)
{
    closesocket((SOCKET)socket);
}

/// WSAPoll would not report a refused connection before Windows 10 version 2004.
static bool wait_for(const ep_sockets *sockets, bool reads, bool writes, int timeout_ms)
{
    fd_set readable = {.fd_count = reads ? 1U + (sockets->datagrams >= 0) : 0,
                       .fd_array = {(SOCKET)sockets->stream, (SOCKET)sockets->datagrams}};
    fd_set writable = {.fd_count = writes, .fd_array = {(SOCKET)sockets->stream}};
    fd_set failed = writable;
    return select(0, &readable, &writable, &failed, &(struct timeval){timeout_ms / 1000, timeout_ms % 1000 * 1000}) > 0;
}

/// GetTickCount64 moves in steps of 16 ms, which would show as judder.
int64_t ep_milliseconds(void)
{
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return count.QuadPart / rate.QuadPart * 1000 + count.QuadPart % rate.QuadPart * 1000 / rate.QuadPart;
}

void ep_sleep(int milliseconds)
{
    Sleep((DWORD)milliseconds);
}

static DWORD WINAPI run_errand(void *errand)
{
    ((ep_errand *)errand)->run(errand);
    return 0;
}

bool ep_run_in_background(ep_errand *errand)
{
    // The thread may outlive its client, so the library must never be unloaded from under it.
    static const wchar_t IN_THIS_MODULE = 0;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, &IN_THIS_MODULE,
                       &(HMODULE){0});
    HANDLE thread = CreateThread(NULL, 0, run_errand, errand, 0, NULL);
    return thread != NULL && CloseHandle(thread);
}
#else
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

typedef int native_socket;
typedef size_t native_size;
enum {
    TIMED_OUT = ETIMEDOUT,
#ifdef MSG_NOSIGNAL
    SEND_FLAGS = MSG_NOSIGNAL
#else
    SEND_FLAGS = 0
#endif
};

static int last_problem(void)
{
    return errno;
}

static bool is_unfinished(int problem)
{
    return problem == EAGAIN || problem == EINTR || problem == EINPROGRESS;
}

static ep_printable describe(int problem)
{
    return ep_printable_of("%s", strerror(problem));
}

static ep_printable describe_lookup(int status)
{
    return ep_printable_of("%s", gai_strerror(status));
}

static void start_sockets(void)
{
}

static int open_socket(int family, int type)
{
    int opened = socket(family, type, 0);
    if (opened >= 0) {
        fcntl(opened, F_SETFD, FD_CLOEXEC);
        fcntl(opened, F_SETFL, O_NONBLOCK);
#ifdef SO_NOSIGPIPE
        setsockopt(opened, SOL_SOCKET, SO_NOSIGPIPE, &(int){1}, sizeof(int));
#endif
    }
    return opened;
}

static void close_socket(int socket)
{
    close(socket);
}

static bool wait_for(const ep_sockets *sockets, bool reads, bool writes, int timeout_ms)
{
    struct pollfd waits[] = {{.fd = sockets->stream, .events = (short)((reads ? POLLIN : 0) | (writes ? POLLOUT : 0))},
                             {.fd = sockets->datagrams, .events = POLLIN}};
    return poll(waits, 2, timeout_ms) > 0;
}

int64_t ep_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void ep_sleep(int milliseconds)
{
    poll(NULL, 0, milliseconds);
}

static void *run_errand(void *errand)
{
    ((ep_errand *)errand)->run(errand);
    return NULL;
}

bool ep_run_in_background(ep_errand *errand)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, run_errand, errand) == 0 && pthread_detach(thread) == 0;
}
#endif

/// The reason that connecting failed, or 0.
static int finish_connecting(const ep_sockets *sockets, const struct addrinfo *address, int timeout_ms)
{
    native_socket stream = (native_socket)sockets->stream;
    if (connect(stream, address->ai_addr, (socklen_t)address->ai_addrlen) != 0 && !is_unfinished(last_problem())) {
        return last_problem();
    }
    if (!wait_for(sockets, false, true, timeout_ms)) {
        return TIMED_OUT;
    }
    int problem = 0;
    getsockopt(stream, SOL_SOCKET, SO_ERROR, (char *)&problem, &(socklen_t){sizeof problem});
    setsockopt(stream, IPPROTO_TCP, TCP_NODELAY, (const char *)&(int){1}, sizeof(int));
    return problem;
}

bool ep_sockets_connect(ep_sockets *sockets, const ep_endpoint *server, int timeout_ms, ep_error *error)
{
    *sockets = EP_NO_SOCKETS;
    start_sockets();
    struct addrinfo *addresses;
    int status = getaddrinfo(server->host, server->port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (status != 0) {
        return EP_FAIL(error, EP_IO_ERROR, "", "cannot find the host \"%s\": %s", server->host,
                       describe_lookup(status).text);
    }
    int problem = TIMED_OUT;
    for (const struct addrinfo *address = addresses; address != NULL && problem != 0; address = address->ai_next) {
        ep_sockets_close(sockets);
        sockets->stream = open_socket(address->ai_family, SOCK_STREAM);
        problem = sockets->stream < 0 ? last_problem() : finish_connecting(sockets, address, timeout_ms);
    }
    freeaddrinfo(addresses);
    return problem == 0 || EP_FAIL(error, EP_IO_ERROR, "", "cannot connect to %s:%s: %s", server->host, server->port,
                                   describe(problem).text);
}

bool ep_sockets_add_datagrams(ep_sockets *sockets, uint16_t port)
{
    struct sockaddr_storage peer = {0};
    socklen_t size = sizeof peer;
    if (getpeername((native_socket)sockets->stream, (struct sockaddr *)&peer, &size) != 0) {
        return false;
    }
    *(peer.ss_family == AF_INET6 ? &((struct sockaddr_in6 *)&peer)->sin6_port
                                 : &((struct sockaddr_in *)&peer)->sin_port) = htons(port);
    sockets->datagrams = open_socket(peer.ss_family, SOCK_DGRAM);
    return sockets->datagrams >= 0 && connect((native_socket)sockets->datagrams, (struct sockaddr *)&peer, size) == 0;
}

void ep_sockets_close(ep_sockets *sockets)
{
    if (sockets->stream >= 0) {
        close_socket(sockets->stream);
    }
    if (sockets->datagrams >= 0) {
        close_socket(sockets->datagrams);
    }
    *sockets = EP_NO_SOCKETS;
}

void ep_sockets_wait(const ep_sockets *sockets, bool has_output, int timeout_ms)
{
    wait_for(sockets, true, has_output, timeout_ms);
}

static ptrdiff_t outcome(ptrdiff_t moved)
{
    return moved > 0 ? moved : moved < 0 && is_unfinished(last_problem()) ? 0 : -1;
}

static native_size capped(size_t size)
{
    return (native_size)(size < INT_MAX ? size : INT_MAX);
}

ptrdiff_t ep_socket_send(int socket, const void *bytes, size_t size)
{
    return outcome(send((native_socket)socket, bytes, capped(size), SEND_FLAGS));
}

ptrdiff_t ep_socket_receive(int socket, void *bytes, size_t size)
{
    return outcome(recv((native_socket)socket, bytes, capped(size), 0));
}
