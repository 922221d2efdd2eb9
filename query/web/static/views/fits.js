// The store's fits side by side, and how one of them went.

import { inFit } from "../address.js";
import { brief, count, fixed, whole } from "../format.js";
import { heading, section } from "../page.js";
import { drawByPass } from "../pictures/trace.js";
import { table } from "../tables.js";

/** @import {Page, Pass, View} from "../types.js" */

const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @type {View} */
export async function fits(place, { info, fit, ask }) {
  /** @type {Page<Pass>} */
  const { items } = await ask("trace");
  const ending = `${fit.converged ? "converged after" : "stopped after"} ${count(fit.passes, "pass", "passes")}`;
  heading(place, `Fit ${fit.name}`, [`Model ${fit.model}`, ending, `${brief(fit.seconds)} seconds`]);
  const charts = place.append("div").attr("class", "pair");
  const objective = section(charts, "Objective", "Higher is better. Each model has its own, and it need not rise in every pass.");
  drawByPass(objective, items.map((p) => [p.pass, p.objective]), "The objective by pass", ",~f");
  if (items.some((p) => p.change > 0)) {
    drawByPass(section(charts, "Change", "The share of the memberships that moved."), items.map((p) => [p.pass, p.change]), "The change by pass", "~%");
  }
  table(section(place, "All fits"), info.fits.toReversed(), [
    { name: "Fit", kind: "text", cell: (f) => [{ text: f.name, href: inFit(f) }] },
    { name: "Model", kind: "extra", cell: (f) => f.model },
    { name: "Made", kind: "extra", cell: (f) => when.format(new Date(f.created)) },
    { name: "Levels", kind: "number extra", cell: (f) => whole(f.levels) },
    { name: "Groups", kind: "number", cell: (f) => whole(f.k) },
    { name: "Modularity", kind: "number", cell: (f) => fixed(f.modularity, 3) },
    { name: "Held-out AUC", kind: "number extra", cell: (f) => fixed(f.heldout?.auc, 3) },
    { name: "Seconds", kind: "number extra", cell: (f) => brief(f.seconds) },
  ], "");
}
