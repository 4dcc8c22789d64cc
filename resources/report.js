// The report's views. Text from the data enters the page only as text nodes, or through `plain`.
"use strict";
const byId = (id) => document.getElementById(id);
const distinct = (values) => [...new Set(values)];
// Plotly reads a few HTML tags in its labels.
const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const percent = (share) => `${(100 * share).toFixed(1)}%`;

const parsed = {};
function rows(name) {
  if (!parsed[name]) {
    const columns = Object.entries(JSON.parse(byId(`table-${name}`)?.textContent ?? "{}")).map(
      ([key, { numbers, levels, codes }]) => [key, numbers ?? codes.map((code) => levels[code] ?? null)],
    );
    parsed[name] = (columns[0]?.[1] ?? []).map((_, at) => Object.fromEntries(columns.map(([key, values]) => [key, values[at]])));
  }
  return parsed[name];
}

function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children.map((child) => child ?? ""));
  return element;
}

// `columns` maps each title to a column's name, or to a function of the row.
function table(shown, columns) {
  const cell = (row, column) => make("td", typeof column === "string" ? row[column] : column(row));
  const header = make("tr", ...Object.keys(columns).map((title) => make("th", title)));
  return make("table", header, ...shown.map((row) => make("tr", ...Object.values(columns).map((column) => cell(row, column)))));
}

function plot(place, traces, layout) {
  // The library takes longer to start than all the rest, so it waits until it is needed.
  if (!window.Plotly) document.head.append(make("script", byId("plotly-source").textContent));
  const shared = { height: 300, margin: { t: 30, r: 10 }, font: { size: 14 } };
  for (const axis of ["xaxis", "yaxis"]) layout[axis] = { automargin: true, ...layout[axis] };
  Plotly.newPlot(place.appendChild(make("div")), traces, { ...shared, ...layout }, { displaylogo: false, responsive: true, modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]] });
}

function link(view, control, value, text = value) {
  if (!document.querySelector(`nav a[href="#${view}"]`)) return text;
  const button = make("button", text);
  button.onclick = () => {
    history.pushState(null, "", `#${view}`);
    openView();
    byId(control).value = value;
    for (const type of ["input", "change"]) byId(control).dispatchEvent(new Event(type));
  };
  return button;
}
const geneLink = (row) => link("genes", "gene", row.gene);
const programme = (number) => rows("programmes").find((row) => row.programme === number);

function choose(control, options, show) {
  byId(control).replaceChildren(...options.map(([value, text]) => new Option(text, value)));
  (byId(control).onchange = () => show(byId(control).value))();
}

function showKnockout(place, gene) {
  const effects = rows("knockouts").filter((row) => row.knockout === gene);
  place.append(
    make("p", "A knockout is a prediction from association. The model has seen no perturbed cell."),
    table(rows("knockout_summary").filter((row) => row.knockout === gene), { "Stage or cell type": "name", Cells: "n_cells", Result: "result" }),
  );
  const found = effects.filter((row) => row.found);
  if (found.length) {
    const columns = { Stage: "stage", Gene: geneLink, Change: (row) => (row.effect < 0 ? "falls" : "rises"), Effect: "effect", Low: "low", High: "high", FDR: "fdr" };
    place.append(make("p", "The largest changes in each stage that beat the controls:"), table(found, columns));
  }
}

function showGene(typed) {
  const place = byId("about-gene"), courses = rows("courses"), wanted = typed.trim().toLowerCase();
  const similar = courses.filter((row) => row.gene.toLowerCase().includes(wanted));
  byId("similar-genes").replaceChildren(...similar.slice(0, 20).map((row) => new Option(row.gene)));
  const course = similar.find((row) => row.gene === typed.trim()) ?? similar.find((row) => row.gene.toLowerCase() === wanted);
  if (!course) return place.replaceChildren(make("p", similar.length ? `${similar.length} genes match.` : "No gene that passed quality control has that name."));

  const { gene } = course, times = Object.keys(course).filter((key) => key !== "gene");
  place.replaceChildren(make("h2", gene), make("h3", "Over time"));
  plot(place, [{ x: times.map((key) => plain(key.slice("at ".length))), y: times.map((key) => course[key]), mode: "lines+markers" }], {
    xaxis: { type: "category" },
    yaxis: { title: { text: "Counts per 10,000" }, rangemode: "tozero" },
  });
  const members = rows("members").filter((row) => row.gene === gene);
  const edges = rows("edges").filter((row) => row.source === gene);
  const named = (row) => link("modules", "programme", row.programme, `${row.programme}: ${programme(row.programme).name}`);
  place.append(
    make("h3", "Module"),
    members.length ? table(members, { Stage: "stage", Programme: named, Stability: "stability" }) : make("p", "It is in no module."),
    make("h3", "Neighbours"),
    edges.length
      ? table(edges, { Stage: "stage", Gene: (row) => geneLink({ gene: row.target }), Weight: "weight", Stability: "stability" })
      : make("p", "Too few cells of any stage hold it, so it has no edges."),
    make("h3", "Knockout"),
  );
  if (rows("knockout_summary").some((row) => row.knockout === gene)) showKnockout(place, gene);
  else place.append(make("p", "It was not knocked out. Add it to the setting `knockout`."));
}

function showProgramme(number) {
  const place = byId("about-programme"), about = programme(Number(number));
  const own = (name) => rows(name).filter((row) => row.programme === about.programme);
  place.replaceChildren(table([about], { "First stage": "first_stage", "Last stage": "last_stage", Stability: "stability", "Transcription factors": (row) => row.factors?.replaceAll(";", ", ") }));
  for (const [level, title] of [["time", "time point"], ["cell_type", "cell type"]]) {
    const values = own("activity").filter((row) => row.level === level);
    if (!values.length) continue;
    const reach = (end) => values.map((row) => (row[end] === null ? NaN : Math.abs(row[end] - row.activity)));
    place.append(make("h3", `Activity by ${title}`));
    plot(place, [{ type: "bar", x: values.map((row) => plain(row.name)), y: values.map((row) => row.activity), error_y: { array: reach("high"), arrayminus: reach("low") } }], {
      height: level === "time" ? 260 : 400,
      xaxis: { type: "category" },
      yaxis: { title: { text: "Fold of its mean" } },
    });
  }
  const genes = own("members").sort((a, b) => b.centrality - a.centrality).slice(0, 100);
  place.append(make("h3", "Its most central genes"), table(genes, { Gene: geneLink, Stage: "stage", Centrality: "centrality", Stability: "stability" }));
}

function showMap(label) {
  const groups = new Map(distinct(rows("umap").map((row) => row[label])).map((name) => [name, []]));
  for (const row of rows("umap")) groups.get(row[label]).push(row);
  const colour = (at) => (["time", "stage"].includes(label) ? `hsl(${270 - (240 * at) / Math.max(groups.size - 1, 1)},70%,45%)` : `hsl(${(at * 137.5) % 360},70%,${35 + 12 * (at % 3)}%)`);
  const traces = [...groups].map(([name, points], at) => ({
    name: plain(name ?? "none"), x: points.map((row) => row.umap_1), y: points.map((row) => row.umap_2),
    mode: "markers", hoverinfo: "name", hoverlabel: { namelength: -1 }, marker: { size: 4, color: colour(at) },
  }));
  const bare = (text) => ({ title: { text }, showticklabels: false, showgrid: false, zeroline: false });
  byId("map").replaceChildren();
  plot(byId("map"), traces, { height: 620, showlegend: true, legend: { itemsizing: "constant" }, xaxis: bare("UMAP 1"), yaxis: bare("UMAP 2") });
}

function showMode(mode, component) {
  const place = byId("about-mode"), own = (name) => rows(name).filter((row) => row.stage === mode.stage && (row.mode ?? mode.mode) === mode.mode);
  const interval = (mode.low ?? null) === null ? "" : ` (${percent(mode.low)} to ${percent(mode.high)})`;
  const remarks = [mode.stands_out === false && "It is not clearly above noise.", mode.tied && "It ties with another, so its pattern is arbitrary.", mode.caveat];
  place.replaceChildren(make("p", [`It holds ${percent(mode.share)} of the variance${interval}.`, ...remarks].filter(Boolean).join(" ")));
  if (mode.hidden) return place.append(make("p", "It lies between cells that the data cannot tell apart, so it is not drawn."));

  const limit = Math.max(...own("patterns").map((row) => Math.abs(row.value)));
  const cells = own("patterns").filter((row) => row.pc === component);
  const name = (cell) => plain(`${cell.blastomere} ${cell.side ?? ""}`);
  const placed = own("positions").map((at) => ({ ...at, ...cells.find((cell) => name(cell) === name(at)) }));
  if (placed.length) {
    const middle = placed.map((cell) => cell.z).sort((a, b) => a - b)[(placed.length - 1) >> 1];
    const span = 2 * Math.max(...placed.map((cell) => Math.max(Math.abs(cell.x), Math.abs(cell.y)) + cell.radius));
    const traces = [1, -1].map((pole, at) => {
      const seen = placed.filter((cell) => cell.z > middle === pole > 0).sort((a, b) => pole * (a.z - b.z));
      return {
        x: seen.map((cell) => cell.x + at * span), y: seen.map((cell) => cell.y), mode: "markers+text", text: seen.map((cell) => plain(cell.blastomere)), textfont: { size: 10 },
        hoverinfo: "text", hovertext: seen.map((cell) => `${name(cell)}, ${plain(cell.cell_type)}: ${cell.value}`),
        marker: { size: seen.map((cell) => (1.6 * 360 * cell.radius) / span), color: seen.map((cell) => cell.value), coloraxis: "coloraxis", opacity: 1, line: { color: "#333", width: 1 } },
      };
    });
    plot(place, traces, {
      width: 900, height: 430, margin: { t: 30, b: 40, l: 10 }, showlegend: false, coloraxis: { colorscale: [[0, "#4393C3"], [0.5, "#F7F7F7"], [1, "#D6604D"]], cmin: -limit, cmax: limit },
      xaxis: { tickvals: [0, span], ticktext: ["From the animal pole", "From the vegetal pole"], showgrid: false, zeroline: false, fixedrange: true, range: [-span / 2, 1.5 * span] },
      yaxis: { visible: false, fixedrange: true, range: [-span / 2, span / 2] },
    });
  } else {
    plot(place, [{ type: "bar", x: cells.map(name), y: cells.map((cell) => cell.value) }], { xaxis: { type: "category" } });
  }
  place.append(make("h3", "Its leading genes"), table(own("mode_genes"), { Gene: "gene", Share: (row) => percent(row.share), Loading: "loading" }));
}

// Each view is set up when it is first opened, so that the page opens at once.
const setUp = {
  genes() {
    byId("gene").value = rows("members").reduce((a, b) => (b.stability > a.stability ? b : a), rows("members")[0])?.gene ?? "";
    (byId("gene").oninput = () => showGene(byId("gene").value))();
  },
  modules: () => choose("programme", rows("programmes").map((row) => [row.programme, `${row.programme}: ${row.name}`]), showProgramme),
  knockouts: () => choose("knockout", distinct(rows("knockout_summary").map((row) => row.knockout)).map((gene) => [gene, gene]), (gene) => {
    byId("about-knockout").replaceChildren();
    showKnockout(byId("about-knockout"), gene);
  }),
  cells: () => choose("label", Object.keys(rows("umap")[0]).filter((key) => !key.startsWith("umap")).map((key) => [key, key.replace("_", " ")]), showMap),
  modes() {
    const own = (mode) => rows("patterns").filter((row) => row.stage === mode.stage && row.mode === mode.mode);
    const modes = rows("shares").filter((row) => row.model === "sparse" && own(row).length);
    choose("mode", modes.map((mode, at) => [at, `${mode.mode}, at ${mode.stage} cells`]), (at) => {
      const strongestFirst = distinct(own(modes[at]).sort((a, b) => Math.abs(b.value) - Math.abs(a.value)).map((row) => row.pc));
      choose("component", strongestFirst.map((pc) => [pc, `PC${pc}`]), (pc) => showMode(modes[at], Number(pc)));
    });
  },
};

function openView() {
  const links = [...document.querySelectorAll("nav a")];
  const view = (links.find((link) => link.hash === location.hash) ?? links[0]).hash.slice(1);
  for (const link of links) link.toggleAttribute("aria-current", link.hash === `#${view}`);
  for (const section of document.querySelectorAll("section")) section.hidden = section.dataset.view !== view;
  setUp[view]?.();
  delete setUp[view];
}
addEventListener("hashchange", openView);
openView();
