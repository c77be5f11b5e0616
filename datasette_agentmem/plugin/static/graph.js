// Draws the triples around one name. A tap on another name adds its own, up to a limit.

// On a phone, more than this at once makes the labels too small to read.
const PHONE_EDGES = 8;
const isPhone = matchMedia("(max-width: 30rem)").matches;
const MOST_NODES = isPhone ? 30 : 60;
const MORE_EDGES = isPhone ? PHONE_EDGES : 12;

const container = document.getElementById("am-graph");
const notice = document.getElementById("am-graph-status");
const root = container.dataset.root;
const first = JSON.parse(container.dataset.graph);

const short = (text) => (text.length > 28 ? `${text.slice(0, 27)}…` : text);

container.hidden = false;
const graph = cytoscape({
  container,
  minZoom: 0.3,
  maxZoom: 1.3,
  style: [
    {
      selector: "node",
      style: {
        label: "data(label)",
        "background-color": "#6b8fd6",
        "font-size": 14,
        "text-valign": "bottom",
        "text-margin-y": 3,
        "text-wrap": "wrap",
        "text-max-width": 110,
        "text-outline-color": "#fff",
        "text-outline-width": 2,
      },
    },
    { selector: "node.opened", style: { "background-color": "#1a3f94", "font-weight": "bold" } },
    {
      selector: "edge",
      style: {
        label: "data(label)",
        width: 1.5,
        color: "#555e68",
        "font-size": 11,
        "curve-style": "bezier",
        "line-color": "#a9b4c2",
        "target-arrow-color": "#a9b4c2",
        "target-arrow-shape": "triangle",
        "text-rotation": "autorotate",
        "text-outline-color": "#fff",
        "text-outline-width": 2,
      },
    },
  ],
});

function add({ rows, nodes }) {
  // A name may be spelled differently from one reply to the next, but its key is the same.
  const nodeId = (name) => `n:${nodes.find((node) => node.name === name).key}`;
  for (const { id, subject, predicate, object } of rows) {
    for (const name of [subject, object]) {
      if (!graph.hasElementWithId(nodeId(name))) {
        graph.add({ data: { id: nodeId(name), name, label: short(name) } });
      }
    }
    if (!graph.hasElementWithId(`e:${id}`)) {
      const ends = { source: nodeId(subject), target: nodeId(object) };
      graph.add({ data: { id: `e:${id}`, label: short(predicate.replaceAll("_", " ")), ...ends } });
    }
  }
  const spacing = { idealEdgeLength: () => 70, nodeDimensionsIncludeLabels: true, padding: 16 };
  graph.layout({ name: "cose", animate: false, randomize: true, ...spacing }).run();
  notice.textContent = `${graph.nodes().length} names. Tap one to add what is known of it.`;
}

graph.on("tap", "node", async ({ target }) => {
  const query = new URLSearchParams({ entity: target.data("name") });
  // When the picture is full, or this name is open already, start afresh from it.
  if (target.hasClass("opened") || graph.nodes().length + MORE_EDGES > MOST_NODES) {
    location.assign(`${root}/graph?${query}`);
    return;
  }
  try {
    const response = await fetch(`${root}/api/memory.graph?${query}&limit=${MORE_EDGES}`);
    add(await response.json());
    target.addClass("opened");
  } catch {
    notice.textContent = "That could not be loaded. Reload the page, and try again.";
  }
});

add({ ...first, rows: isPhone ? first.rows.slice(0, PHONE_EDGES) : first.rows });
graph.getElementById(`n:${first.nodes[0].key}`).addClass("opened");
