/* What the stub's files hold. README.md gives the sensors' values. */
#include "sysfs.h"

#include "counters.h"

#include <stdarg.h>
#include <string.h>

#define CARD "/sys/class/drm/card%u/device"
#define REGION "/sys/class/intel_pmt/telem%u"
#define EVENTS "/sys/devices/xe_0000_%x_00.0"
#define SLOT "../../devices/pci0000:%02x/switch"

enum { REGIONS_PER_CARD = 4, CRYSTAL_MHZ = 24 };

bool sensors_present;
__thread uint64_t sampled_ns;

static unsigned megahertz(unsigned card, unsigned tile)
{
	return 1000 + 100 * card + 50 * tile;
}
static unsigned watts(unsigned card)
{
	return 100 + 10 * card;
}
static unsigned celsius(unsigned card, unsigned tile)
{
	return 40 + 2 * card + tile;
}
uint64_t sensors_memory_used(unsigned card, unsigned tile)
{
	return sensors_present ? (3000ull + 100 * card + 50 * tile) << 20 : 0;
}

__attribute__((format(printf, 3, 4))) static bool say(struct entry *entry, mode_t type, const char *format,
						      ...)
{
	va_list rest;
	va_start(rest, format);
	entry->type = type;
	entry->size +=
		(size_t)vsnprintf(entry->text + entry->size, sizeof entry->text - entry->size, format, rest);
	va_end(rest);
	return true;
}

/* Joules with 14 bits of fraction. */
static uint32_t energy_word(unsigned power)
{
	return (uint32_t)((unsigned __int128)sampled_ns * power * 16384 / 1000000000);
}

/* Battlemage has one region for power and one for heat. Ponte Vecchio has one for the card, left empty so
 * that UUIDs come from the PCI address, and one for each tile. */
static bool fill_region(struct entry *entry, unsigned card, unsigned region)
{
	uint32_t *word = entry->words;
	*entry = (struct entry){.type = S_IFREG,
				.size = model->tiles > 1 && !region ? 0 : sizeof entry->words};
	if (model->tiles > 1) {
		word[52 / 4] = celsius(card, region - 1);
		word[44 / 4] = word[28 / 4] = word[52 / 4] + 20; /* the whole tile, and its memory */
	} else if (region) {
		word[164 / 4] = celsius(card, 0);
		word[168 / 4] = word[164 / 4] + 20; /* memory */
	} else {
		word[52 / 4] = energy_word(watts(card));
		word[48 / 4] = energy_word(watts(card) - 25);   /* package */
		word[1628 / 4] = energy_word(watts(card) - 47); /* cores */
		word[1640 / 4] = energy_word(watts(card) - 89); /* memory */
		memcpy(word + CRYSTAL_AT / 4, &(uint64_t){sampled_ns * CRYSTAL_MHZ / 1000}, 8);
	}
	return true;
}

static bool look_up_telemetry(const char *path, struct entry *entry)
{
	static const char *const guids[][3] = {{"0x1e2f8202", "0x5e2f8211"},
					       {"0x41fe79a5", "0xb15a0ede", "0xb15a0ede"}};
	unsigned n;
	if (IS("/sys/class/intel_pmt")) {
		for (n = 0; n < REGIONS_PER_CARD * card_count(); n++)
			if (n % REGIONS_PER_CARD <= model->tiles)
				say(entry, S_IFDIR, "telem%u ", n);
		return true;
	}
	if (sscanf(path, REGION, &n) != 1 || n % REGIONS_PER_CARD > model->tiles)
		return false;
	unsigned card = n / REGIONS_PER_CARD, region = n % REGIONS_PER_CARD;
	return (IS(REGION, &n) && say(entry, S_IFLNK, SLOT "/intel_pmt/telem%u", FIRST_BUS + card, n)) ||
	       (IS(REGION "/guid", &n) && say(entry, S_IFREG, "%s\n", guids[model->tiles > 1][region])) ||
	       (IS(REGION "/offset", &n) && say(entry, S_IFREG, "0\n")) ||
	       (IS(REGION "/telem", &n) && fill_region(entry, card, region));
}

static bool look_up_events(const char *path, struct entry *entry)
{
	unsigned bus;
	return (IS(EVENTS "/type", &bus) &&
		say(entry, S_IFREG, "%u\n", FIRST_EVENT_TYPE + bus - FIRST_BUS)) ||
	       (IS(EVENTS "/events/engine-active-ticks", &bus) &&
		say(entry, S_IFREG, "event=%#x\n", ACTIVE_TICKS)) ||
	       (IS(EVENTS "/events/engine-total-ticks", &bus) &&
		say(entry, S_IFREG, "event=%#x\n", TOTAL_TICKS)) ||
	       (IS(EVENTS "/format/engine_instance", &bus) && say(entry, S_IFREG, "config:12-19\n")) ||
	       (IS(EVENTS "/format/engine_class", &bus) && say(entry, S_IFREG, "config:20-27\n")) ||
	       (IS(EVENTS "/format/gt", &bus) && say(entry, S_IFREG, "config:60-63\n"));
}

static bool look_up_sensors(const char *path, struct entry *entry)
{
	unsigned n, tile, gt;
	if (IS("/sys/dev/char/226:%u", &n))
		return say(entry, S_IFLNK, SLOT "/port/0000:%02x:00.0/drm/renderD%u",
			   FIRST_BUS + n - FIRST_RENDER_MINOR, FIRST_BUS + n - FIRST_RENDER_MINOR, n);
	return (IS("/sys/class/drm/renderD%u/device/drm/", &n) &&
		say(entry, S_IFDIR, "card%u ", n - FIRST_RENDER_MINOR)) ||
	       (IS(CARD, &n) && say(entry, S_IFLNK, "../../../0000:%02x:00.0", FIRST_BUS + n)) ||
	       (IS(CARD "/tile%u/gt%u/", &n, &tile, &gt) && gt == tile && tile < model->tiles &&
		say(entry, S_IFDIR, "freq0 ")) ||
	       (IS(CARD "/vendor", &n) && say(entry, S_IFREG, "0x8086\n")) ||
	       (IS(CARD "/hwmon", &n) && say(entry, S_IFDIR, "hwmon0 ")) ||
	       (IS(CARD "/hwmon/hwmon0/name", &n) && say(entry, S_IFREG, "xe\n")) ||
	       (IS(CARD "/hwmon/hwmon0/energy1_input", &n) &&
		say(entry, S_IFREG, "%lu\n", sampled_ns / 1000 * watts(n))) ||
	       (IS(CARD "/hwmon/hwmon0/energy2_input", &n) &&
		say(entry, S_IFREG, "%lu\n", sampled_ns / 1000 * (watts(n) - 25)));
}

/* What the metrics libraries read. Sysman reads the frequencies too. */
static bool look_up_metrics(const char *path, struct entry *entry)
{
	unsigned n, tile, gt;
	char word[40];
	if (IS(CARD "/tile%u/gt%u/freq0/%3s_freq", &n, &tile, &gt, word) && gt == tile &&
	    tile < model->tiles) {
		unsigned limit = !strcmp(word, "min") || !strcmp(word, "rpn") ? 400 : 2000;
		return say(entry, S_IFREG, "%u\n", !strcmp(word, "act") ? megahertz(n, tile) : limit);
	}
	if (IS("/sys/class/drm/card%u/metrics/%36[^/]/id", &n, word) && n < MAX_CARDS &&
	    configuration_id(n, word))
		return say(entry, S_IFREG, "%d\n", configuration_id(n, word));
	return IS("/sys/dev/char/226:%u/device/drm", &n) &&
	       say(entry, S_IFDIR, "card%u ", n - FIRST_RENDER_MINOR);
}

bool sysfs_look_up(const char *path, struct entry *entry)
{
	entry->size = 0;
	if (!strcmp(path, NODES) || !strcmp(path, NODES "/")) {
		for (unsigned card = 0; card < card_count(); card++)
			say(entry, S_IFDIR, NODE_NAME " ", FIRST_BUS + card);
		return entry->size;
	}
	if (!strcmp(path, "/proc/sys/dev/xe/observation_paranoid"))
		return say(entry, S_IFREG, "%ld\n", setting("STUBGPU_PARANOID", 0));
	if (strncmp(path, "/sys/", 5) != 0)
		return false;
	return look_up_metrics(path, entry) ||
	       (sensors_present && (look_up_sensors(path, entry) || look_up_telemetry(path, entry) ||
				    look_up_events(path, entry)));
}
