"""The style sheet of the pages. The dark theme follows the system's setting, and paper is always light."""

_THEMES = """
:root { --page: #f5f7fa; --card: #fff; --ink: #0f172a; --soft: #556274; --rule: #e2e8f0; --link: #1d4ed8;
  --good: #047857; --warn: #b45309; --bad: #b91c1c; }
@media screen and (prefers-color-scheme: dark) {
  :root { color-scheme: dark; --page: #0b101a; --card: #141b29; --ink: #e6ebf3; --soft: #9facbf; --rule: #283347;
    --link: #8ab4ff; --good: #4ade9f; --warn: #fbbf4d; --bad: #fb8a8a; }
}
.good, .passed { --tone: var(--good); } .warn, .skipped { --tone: var(--warn); } .bad, .failed { --tone: var(--bad); }
.metrics_s { --c: #a78bfa; } .deciding_s { --c: #7c3aed; } .creating_s, .removing_s { --c: #64748b; }
.node_wait_s { --c: #f59e0b; } .starting_s { --c: #3b82f6; } .turning_ready_s { --c: #10b981; }
.first_request_s { --c: #ec4899; }
.node_asking_s { --c: #7c3aed; } .node_provisioning_s { --c: #f59e0b; } .node_joining_s { --c: #10b981; }
.node_binding_s { --c: #64748b; } .image_pull_s { --c: #3b82f6; }
"""

_PAGE = """
* { box-sizing: border-box; print-color-adjust: exact; }
body { margin: 0; background: var(--page); color: var(--ink); overflow-wrap: break-word;
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, Helvetica, Arial, sans-serif; }
main { max-width: 1120px; margin: 0 auto; padding: 24px; }
header { display: flex; flex-wrap: wrap; gap: 2px 24px; justify-content: space-between; margin-bottom: 14px;
  color: var(--soft); overflow-wrap: anywhere; }
header b { color: var(--ink); }
nav { font-size: 14px; }
a, summary { color: var(--link); } summary { cursor: pointer; font-size: 14px; } details { margin-top: 8px; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
footer, .hint { color: var(--soft); font-size: 13px; }
footer { margin-top: 20px; text-align: center; }
h1 { margin: 0 0 4px; font-size: 27px; line-height: 1.2; letter-spacing: -.01em; }
h2 { margin: 0 0 10px; font-size: 18px; }
h3 { margin: 0; font-size: 15px; }
p { margin: 4px 0; }
ul { margin: 0; padding-left: 20px; } li { margin: 3px 0; }
small { display: block; font-size: 12px; color: var(--soft); }
section, .tile { min-width: 0; background: var(--card); border: 1px solid var(--rule); border-radius: 10px; }
section { margin-bottom: 14px; padding: 18px 22px; }
.pair { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 0 14px; }
.verdict { border-left: 6px solid var(--tone, var(--soft)); }
.verdict h1 { color: var(--tone, var(--ink)); }
.tag { padding: 1px 8px; border-radius: 9px; font-size: 12px; font-weight: 600; white-space: nowrap;
  color: var(--tone, var(--soft)); background: color-mix(in srgb, var(--tone, var(--soft)) 11%, var(--card)); }
.none { color: var(--soft); font-style: italic; font-weight: 400; }
.tiles { display: grid; grid-template-columns: repeat(6, 1fr); gap: 10px; margin-bottom: 14px; }
.tile { container-type: inline-size; padding: 12px 14px; font-size: 13px; line-height: 1.35; color: var(--soft); }
.tile span { font-weight: 600; }
.tile b { display: block; margin: 3px 0; font-size: min(26px, 150cqi / var(--letters)); line-height: 35px;
  white-space: nowrap; color: var(--ink); letter-spacing: -.02em; }
.tile b.none { color: var(--soft); }
.answers { display: grid; grid-template-columns: repeat(auto-fit, minmax(210px, 1fr)); gap: 10px; margin-bottom: 14px; }
.answers .tile { padding: 16px 20px; font-size: 14px; }
.answers strong { display: block; margin: 4px 0 8px; font-size: 24px; line-height: 1.2; color: var(--ink); }
.answers p { margin: 6px 0 0; }
pre { margin: 0 0 8px; padding: 10px 12px; font-size: 12px; white-space: pre-wrap; overflow-wrap: anywhere;
  background: var(--page); border-radius: 6px; }
.tiles.invalid .tile { background: repeating-linear-gradient(135deg, var(--card) 0 8px,
  color-mix(in srgb, var(--bad) 7%, var(--card)) 8px 16px); }
"""

_CHARTS = """
figure { margin: 10px 0 0; break-inside: avoid; }
figcaption, .head { display: flex; flex-wrap: wrap; gap: 0 18px; justify-content: space-between;
  align-items: baseline; font-size: 13px; color: var(--soft); }
.head h2, .head h3, figcaption b { color: var(--ink); } figcaption b { font-size: 14px; }
.legend { display: flex; flex-wrap: wrap; gap: 0 14px; font-size: 13px; color: var(--soft); }
.legend i { display: inline-block; margin-right: 6px; vertical-align: middle; }
.line { width: 18px; border-top: 2px solid; } .line.dot { border-top-style: dotted; }
.line.dash { border-top-style: dashed; }
.patch, .mark { display: inline-block; width: 11px; height: 11px; border-radius: 2px; background: var(--c); }
.mark.circle { border-radius: 50%; scale: .8; } .mark.diamond { rotate: 45deg; scale: .75; }
.upright { height: 13px; border-left: 2px var(--style, solid) var(--c); }

.charts, .chart { position: relative; }
.chart { touch-action: pan-y; } .chart text { fill: var(--soft) !important; }
.reading .chart::after { content: ""; position: absolute; inset: 0 auto 24px var(--x);
  border-left: 1px solid var(--soft); pointer-events: none; }
.readout { display: none; position: absolute; z-index: 2; width: 290px; padding: 8px 12px; pointer-events: none;
  font-size: 12px; background: var(--card); border: 1px solid var(--rule); border-radius: 8px;
  box-shadow: 0 4px 16px #0003; }
.reading .readout { display: block; }
.readout p { display: flex; flex-wrap: wrap; gap: 1px 10px; }
.readout em { width: 100%; font-style: normal; color: var(--soft); }
.readout span { padding-left: 5px; border-left: 3px solid var(--c); line-height: 1.25; white-space: nowrap; }
.zoom { position: sticky; top: 6px; z-index: 3; display: flex; gap: 4px; width: fit-content; margin-left: auto; }
.zoom button { min-width: 30px; height: 26px; padding: 0 9px; font: inherit; font-size: 13px; cursor: pointer;
  color: var(--ink); background: var(--card); border: 1px solid var(--rule); border-radius: 6px; }
@media (pointer: coarse) {
  .zoom button { min-width: 44px; height: 38px; touch-action: manipulation; }
  .chart * { pointer-events: none !important; }
}

.plane { position: relative; height: 250px; margin: 18px 22px 30px 50px; font-size: 11px; color: var(--soft);
  border-left: 1px solid var(--rule); }
.plane > *, .plane span { position: absolute; white-space: nowrap; }
.level { width: 100%; border-top: 1px solid var(--rule); } .level span { right: calc(100% + 12px); top: -9px; }
.tick { top: calc(100% + 8px); translate: -50%; }
.allowed { height: 100%; background: color-mix(in srgb, var(--good) 10%, transparent); }
.point { width: 10px; height: 10px; translate: -50% 50%; border: 2px solid var(--c); border-radius: 50%;
  background: var(--c); opacity: .6; }
.point.open { background: var(--card); } .point[href] { z-index: 1; }
.point.faint { scale: .45; }
.point.main { width: 16px; height: 16px; border-radius: 3px; opacity: 1; }
.point span { left: 14px; bottom: calc(8px + var(--shift) * 14px); font-size: 13px; font-weight: 700; color: var(--c); }
"""

_WATERFALLS = """
.step { padding: 14px 0; border-top: 1px solid var(--rule); break-inside: avoid; }
.step:last-child { padding-bottom: 0; }
.row { display: grid; grid-template-columns: 205px 1fr 72px; gap: 0 12px; align-items: center; font-size: 14px; }
.row > b { text-align: right; font-weight: 500; font-variant-numeric: tabular-nums; white-space: nowrap; }
.row > .none { grid-column: 2 / 4; font-size: 13px; }
.marks, .phases { margin-top: 6px; } .marks .row > span:first-child, .marks b { font-weight: 600; }
.lane { position: relative; height: 23px; border-left: 1px solid var(--rule); }
.lane i { position: absolute; top: 4px; height: 15px; min-width: 2px; border-radius: 3px; background: var(--c); }
.marks .lane i { top: 11px; height: 0; border-top: 1px dotted var(--soft); background: none; }
.marks .lane i::after { content: ""; position: absolute; right: -4px; top: -5px; width: 9px; height: 9px;
  background: var(--ink); rotate: 45deg; }
.stack { display: flex; min-width: 90px; height: 11px; } .stack i { background: var(--c); }
.stack .unfinished { background: repeating-linear-gradient(135deg, var(--c) 0 3px, transparent 3px 5px); }
"""

_TABLES = """
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 14px 5px 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: top; }
th { font-weight: 400; color: var(--soft); }
tr { break-inside: avoid; } tr > :last-child { padding-right: 0; } tbody tr:last-child > * { border-bottom: 0; }
thead th { position: sticky; top: 0; z-index: 1; background: var(--card); font-size: 13px; font-weight: 600; }
thead small { font-weight: 400; }
th .patch, td .patch { margin-right: 5px; }
td:has(> .stack) { width: 20%; vertical-align: middle; }
.number { text-align: right; } .tight { white-space: nowrap; } .name { overflow-wrap: anywhere; }
@media screen and (min-width: 901px) { .stacks th.name { min-width: 170px; } }
.tall { max-height: 460px; margin-top: 10px; overflow: auto; }
.facts, .wide { table-layout: fixed; } .facts th { width: 46%; }
.facts td, .wide td { overflow-wrap: anywhere; } .facts td { white-space: pre-line; }
.part th { padding-top: 18px; color: var(--ink); font-weight: 700; }
.wide b { margin-right: 4px; }
.strip { position: relative; height: 13px; max-width: 190px; margin: 3px 8px 1px 6px; background:
  linear-gradient(var(--rule), var(--rule)) center / 100% 1px no-repeat; }
.strip a { position: absolute; top: 1px; width: 11px; height: 11px; margin-left: -5px; border-radius: 50%;
  background: var(--c); opacity: .6; }
.strip i { position: absolute; top: 3px; height: 7px; min-width: 2px; border-radius: 3px; background: var(--c);
  opacity: .3; }
.strip a[href]:is(:hover, :focus), .point[href]:is(:hover, :focus) { opacity: 1; scale: 1.4; }
"""


def _stacked(table: str) -> str:
    """Each row of these tables as a block, in which a cell carries its column's name from `data-label`."""
    return """
TABLE, TABLE tbody { display: block; } TABLE thead, TABLE td:empty { display: none; }
TABLE tr { display: grid; grid-template-columns: repeat(auto-fill, minmax(140px, 1fr)); gap: 4px 12px; padding: 8px 0;
  border-bottom: 1px solid var(--rule); }
TABLE tbody tr:last-child { border-bottom: 0; }
TABLE tr > :is(th, td) { width: auto; min-width: 0; padding: 0; border: 0; text-align: left; white-space: normal; }
TABLE tr > :not([data-label]) { grid-column: 1 / -1; }
TABLE tr > th { color: var(--ink); font-weight: 600; } TABLE th small { font-weight: 400; }
TABLE tr.part th { padding-top: 10px; font-size: 16px; }
TABLE [data-label]::before { content: attr(data-label); display: block; font-size: 12px; color: var(--soft);
  overflow-wrap: anywhere; }
""".replace("TABLE", table)


# A table with the class `stacks` is stacked where its columns do not fit: on a phone, with `several` also on paper and
# on a tablet, and with `many` everywhere.
_SIZES = (
    _stacked(".stacks.many")
    + "@media print, (max-width: 900px) {"
    + _stacked(".stacks.several")
    + "} @media screen and (max-width: 680px) {"
    + _stacked(".stacks")
    + """}
@media print, (max-width: 1100px) { .tiles { grid-template-columns: repeat(3, 1fr); } }
@media screen and (max-width: 680px) {
  main { padding: 12px 8px; } section { padding: 14px 12px; } h1 { font-size: 22px; }
  .tiles { grid-template-columns: 1fr 1fr; gap: 8px; } .pair { grid-template-columns: minmax(0, 1fr); }
  .row { grid-template-columns: 128px 1fr 58px; gap: 0 8px; font-size: 12px; } .row > .none { font-size: 12px; }
  th, td { padding-right: 8px; }
}
@page { margin: 12mm; }
@media print {
  body { background: none; font-size: 13px; } main { padding: 0; } nav, .screen { display: none !important; }
  section:not(.verdict) { padding: 10px 0 0; border-width: 1px 0 0; border-radius: 0; }
  h2, .head, summary, .part { break-after: avoid; } .pair section, .tile { break-inside: avoid; }
  table, thead th { font-size: 11px; } th, td { padding-right: 8px; } small { font-size: 10px; }
  thead th { position: static; } .tall { max-height: none; overflow: visible; }
  .chart .svg-container, .chart .main-svg { width: 100% !important; }
  details::details-content { content-visibility: visible; }
}
"""
)

STYLE = _THEMES + _PAGE + _CHARTS + _WATERFALLS + _TABLES + _SIZES
