#include "command.h"

#include <stdlib.h>

void sim_commands_add(struct sim_commands *commands, const struct sim_command *command)
{
	if (commands->count == commands->capacity) {
		commands->capacity = 2 * commands->capacity + 8;
		commands->items = sim_resize(commands->items, commands->capacity * sizeof(*command));
	}
	struct sim_command *added = &commands->items[commands->count++];

	*added = *command;
	added->waits = sim_duplicate(command->waits, command->wait_count * sizeof(*command->waits));
}

void sim_commands_add_all(struct sim_commands *commands, const struct sim_commands *more)
{
	for (size_t i = 0; i < more->count; i++)
		sim_commands_add(commands, &more->items[i]);
}

void sim_commands_clear(struct sim_commands *commands)
{
	for (size_t i = 0; i < commands->count; i++)
		free(commands->items[i].waits);
	free(commands->items);
	*commands = (struct sim_commands){0};
}
