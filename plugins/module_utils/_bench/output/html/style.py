"""The style sheet of the pages."""

STYLE = """
:root { --ink: #0f172a; --soft: #556274; --rule: #e2e8f0; --good: #047857; --warn: #b45309; --bad: #b91c1c; }
* { box-sizing: border-box; print-color-adjust: exact; }
body { margin: 0; background: #f5f7fa; color: var(--ink); overflow-wrap: break-word;
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, Helvetica, Arial, sans-serif; }
main { max-width: 1120px; margin: 0 auto; padding: 24px; }
header { display: flex; flex-wrap: wrap; gap: 2px 24px; justify-content: space-between; margin-bottom: 14px;
  color: var(--soft); overflow-wrap: anywhere; }
header b { color: var(--ink); }
footer, .hint { color: var(--soft); font-size: 13px; }
footer { margin-top: 20px; text-align: center; }
h1 { margin: 0 0 4px; font-size: 27px; line-height: 1.2; letter-spacing: -.01em; }
h2 { margin: 0 0 10px; font-size: 18px; }
h3 { margin: 0; font-size: 15px; }
p { margin: 4px 0; }
section, .tile { min-width: 0; background: #fff; border: 1px solid var(--rule); border-radius: 10px; }
section { margin-bottom: 14px; padding: 18px 22px; }
.verdict { border-left: 6px solid var(--tone, var(--soft)); }
.verdict h1 { color: var(--tone, var(--ink)); }
.good, .passed { --tone: var(--good); } .warn, .skipped { --tone: var(--warn); } .bad, .failed { --tone: var(--bad); }
.tag { padding: 1px 8px; border-radius: 9px; font-size: 12px; font-weight: 600; white-space: nowrap;
  color: var(--tone, var(--soft)); background: color-mix(in srgb, var(--tone, var(--soft)) 11%, #fff); }
.tiles { display: grid; grid-template-columns: repeat(6, 1fr); gap: 10px; margin-bottom: 14px; }
.tile { padding: 12px 14px; font-size: 13px; line-height: 1.35; color: var(--soft); }
.tile span { font-weight: 600; }
.tile b { display: block; margin: 3px 0; font-size: 26px; color: var(--ink); letter-spacing: -.02em; }
.tile b.none { color: var(--soft); }
.none { color: var(--soft); font-style: italic; font-weight: 400; }
.tiles.invalid .tile { background: repeating-linear-gradient(135deg, #fff 0 8px, #fdf2f2 8px 16px); }
ul { margin: 0; padding-left: 20px; } li { margin: 3px 0; }
figure { margin: 10px 0 0; break-inside: avoid; }
figcaption, .head { display: flex; flex-wrap: wrap; gap: 0 18px; justify-content: space-between;
  align-items: baseline; font-size: 13px; color: var(--soft); }
.head h2, .head h3, figcaption b { color: var(--ink); } figcaption b { font-size: 14px; }
.legend { display: flex; flex-wrap: wrap; gap: 0 14px; }
.legend i, .dot { display: inline-block; margin-right: 6px; vertical-align: middle; }
.line { width: 18px; border-top: 2px solid; } .line.dot { border-top-style: dotted; }
.line.dash { border-top: 1px dashed var(--ink); }
.patch { display: inline-block; width: 11px; height: 11px; border-radius: 2px; background: var(--c); }
.upright { height: 13px; border-left: 2px var(--style, solid) var(--c); }
.step { padding: 14px 0; border-top: 1px solid var(--rule); break-inside: avoid; }
.step:last-child { padding-bottom: 0; }
.row { display: grid; grid-template-columns: 205px 1fr 64px; gap: 0 12px; align-items: center; font-size: 14px; }
.row > b { text-align: right; font-weight: 500; font-variant-numeric: tabular-nums; white-space: nowrap; }
.row > .none { grid-column: 2 / 4; font-size: 13px; }
.marks { margin-top: 6px; } .marks .row > span:first-child, .marks b { font-weight: 600; }
.phases { margin-top: 6px; }
.lane { position: relative; height: 23px; border-left: 1px solid #cbd5e1; }
.lane i { position: absolute; top: 4px; height: 15px; min-width: 2px; border-radius: 3px; background: var(--c); }
.marks .lane i { top: 11px; height: 0; border-top: 1px dotted #94a3b8; background: none; }
.marks .lane i::after { content: ""; position: absolute; right: -4px; top: -5px; width: 9px; height: 9px;
  background: var(--ink); rotate: 45deg; }
.metrics_s { --c: #a78bfa; } .deciding_s { --c: #7c3aed; } .creating_s, .removing_s { --c: #64748b; }
.node_wait_s { --c: #f59e0b; } .starting_s { --c: #3b82f6; } .turning_ready_s { --c: #10b981; }
.first_request_s { --c: #ec4899; }
.stack { display: flex; min-width: 140px; height: 11px; } .stack i { background: var(--c); }
.scroll { overflow: auto; } .scroll.tall { max-height: 420px; margin-top: 10px; }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 14px 5px 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: top; }
td:has(> .stack) { width: 22%; vertical-align: middle; }
tr:last-child > * { border-bottom: 0; }
th { font-weight: 400; color: var(--soft); }
thead th { position: sticky; top: 0; background: #fff; font-size: 13px; font-weight: 600;
  border-bottom: 1px solid var(--rule) !important; }
th .patch { margin-right: 5px; }
.number { text-align: right; } .tight { white-space: nowrap; }
.roomy { min-width: 860px; }
.facts { table-layout: fixed; } .facts th { width: 46%; } .facts td { overflow-wrap: anywhere; white-space: pre-line; }
.facts + h3 { margin-top: 16px; }
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 0 14px; }
.part th { padding-top: 18px; color: var(--ink); font-weight: 700; }
.wide b { margin-right: 4px; } .wide thead small { font-weight: 400; }
.wide td { min-width: 150px; max-width: 360px; overflow-wrap: anywhere; } .wide th { min-width: 130px; }
small { display: block; font-size: 12px; color: var(--soft); }
.strip { position: relative; height: 9px; max-width: 190px; margin: 4px 4px 2px; background:
  linear-gradient(var(--rule), var(--rule)) center / 100% 1px no-repeat; }
.strip i { position: absolute; width: 9px; height: 9px; margin-left: -4px; border-radius: 50%;
  background: var(--c); opacity: .6; }
summary { cursor: pointer; color: #1d4ed8; font-size: 14px; } details { margin-top: 8px; }
@media (max-width: 1100px) { .tiles { grid-template-columns: repeat(3, 1fr); } }
@media (max-width: 680px) {
  main { padding: 12px 8px; } section { padding: 14px 12px; } h1 { font-size: 22px; }
  .tiles { grid-template-columns: 1fr 1fr; gap: 8px; } .pair { grid-template-columns: minmax(0, 1fr); }
  .row { grid-template-columns: 156px 1fr 44px; gap: 0 8px; font-size: 12px; } .row > .none { font-size: 12px; }
}
@media print { body { background: none; } .scroll.tall { max-height: none; } .screen { display: none; } }
"""
