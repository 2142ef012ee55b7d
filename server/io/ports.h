// Binding one port number for both TCP and UDP.
#pragma once

#include "proto/wire/endpoint.h"

typedef struct ep_ports {
    int listener, datagrams;
    uint16_t number;
    char address[80]; ///< As HOST:PORT, with what was really bound.
} ep_ports;

/// Port 0 takes any that is free.
bool ep_ports_bind(const ep_endpoint *endpoint, ep_ports *ports, ep_error *error);

/// The usual limit of 1,024 open files is below the limit on connections, so this raises it. Returns how many
/// connections there is then room for, with the spare ones.
size_t ep_allow_connections(void);
