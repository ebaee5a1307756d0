#include "tools/analysis/present/page/pictures.h"

/* An element's colour is its --c, which the classes named after the breakdown's parts and the bounds set. */
// clang-format off
const char xt_page_style[] =
	":root{color-scheme:light dark;--page:#f5f6f8;--card:#fff;--ink:#1c2430;--soft:#5d6878;--line:#e4e8ee;"
	"--blue:#2569bd;--warm:#b45309;--warm-back:#fdf3e1;--c:var(--blue)}\n"
	"@media(prefers-color-scheme:dark){:root{--page:#12161c;--card:#1b212a;--ink:#e6eaf0;--soft:#9aa5b5;"
	"--line:#2c3440;--blue:#5aa5f5;--warm:#f5b759;--warm-back:#33290f}}\n"
	".part{--c:#aab3c0}.device,.compute{--c:var(--blue)}.copies,.cache{--c:#3aa8a0}"
	".compiling,.occupancy{--c:#9a6fd0}.host,.memory,.warm-up{--c:#e39a3b}.waiting,.latency{--c:#d1605e}"
	".communication{--c:#6aa84f}.startup{--c:#7f8ea3}.tracer{--c:#8a6d4f}\n"

	"body{margin:0 auto;padding:20px;max-width:1140px;background:var(--page);color:var(--ink);"
	"font:14px/1.5 system-ui,sans-serif;overflow-wrap:anywhere}\n"
	"h1{margin:0;font-size:14px;font-weight:400;color:var(--soft)}h1 b{color:var(--ink)}"
	"h2{margin:0 0 10px;font-size:15px}h3{margin:0;font-size:14px}p{margin:2px 0}"
	"small,.soft{color:var(--soft);font-weight:400;font-size:12.5px}h2 small,h3 small{margin-left:4px}"
	"code{padding:1px 4px;border-radius:4px;background:var(--page);font:12.5px ui-monospace,monospace}\n"
	"section,body>details{margin-top:12px;padding:16px 20px;background:var(--card);"
	"border:1px solid var(--line);border-radius:10px;overflow-x:auto}"
	"body>details{padding:9px 20px;margin-top:6px}section+details,.pair+details{margin-top:12px!important}"
	"summary{cursor:pointer}summary h2,summary h3{display:inline;font-size:14px}details>table{margin:8px 0}\n"
	"article{margin-top:10px;padding-top:10px;border-top:1px solid var(--line)}"
	".pair{display:flex;flex-wrap:wrap;gap:0 12px}.pair>*{flex:1 1 420px;min-width:0}"
	"article.pair{gap:8px 28px;align-items:center}.pair svg{max-width:540px}\n"
	".notice{margin-top:10px;padding:7px 12px;border-radius:6px;background:var(--warm-back);color:var(--warm)}"
	".verdict{margin:0 0 14px;font-size:15px}.verdict b{display:block;margin-bottom:2px;font-size:19px}"
	".tag{margin-left:8px;padding:1px 9px;border:1.5px solid var(--c);border-radius:10px;font-size:12px;"
	"font-weight:400;white-space:nowrap}\n"

	".stack{display:flex;height:30px;margin:6px 0 8px;border-radius:6px;overflow:hidden;gap:1px}"
	".stack i,.key i,.gauge i{background:var(--c)}"
	".key{display:flex;flex-wrap:wrap;gap:2px 22px;font-size:13px}"
	".key i{display:inline-block;width:10px;height:10px;margin-right:6px;border-radius:2px}"
	".gauge{display:inline-flex;width:48px;height:6px;margin-right:8px;vertical-align:middle;"
	"border-radius:3px;background:var(--line);overflow:hidden}\n"

	"table{width:100%;border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums}"
	"th,td{padding:4px 8px;text-align:right;white-space:nowrap}td{border-top:1px solid var(--line)}"
	"th{color:var(--soft);font-weight:500}.text,.prose{text-align:left}.prose{white-space:normal;width:100%}"
	"td u{display:inline-block;min-width:3.4em;text-decoration:none}\n"
	".source td{padding:0 8px;border:0;vertical-align:top}.source{margin-top:6px}"
	".source .code{text-align:left;white-space:pre-wrap;width:62%;font:12.5px/20px ui-monospace,monospace}"
	".source .prose{width:38%}.hot{background:var(--warm-back);--c:var(--warm)}\n"

	"svg{display:block;width:100%;font-size:12px}text{fill:var(--ink)}text.soft{fill:var(--soft);font-size:12px}"
	".end{text-anchor:end}.middle{text-anchor:middle}.track{fill:var(--line)}"
	".track,.heat{shape-rendering:crispEdges}.box{fill:var(--page);"
	"stroke:var(--line)}.fill{fill:var(--c)}.band{fill:var(--c);opacity:.16}"
	".dot{fill:var(--c);fill-opacity:.85;stroke:var(--card)}"
	".line{fill:none;stroke:var(--c);stroke-width:1.6}.grid{fill:none;stroke:var(--line)}"
	".roof{fill:none;stroke:var(--soft);stroke-width:1.5}.heat{stroke:var(--c)}";
// clang-format on
