#ifndef PLUGIN_CLI_VERSION_H
#define PLUGIN_CLI_VERSION_H

/* The Makefile reads this line too. */
#define PLUGIN_VERSION "v0.1.0"

#endif
