// Asks the Python engine about the drawing. The page itself works out no intersection.

// An answer that comes within so many milliseconds follows a drag, and is not called late.
const PATIENCE = 300;

/** The coordinates of the selected segments, if there are two. */
const selectedPair = ({ drawing, selected }) =>
  selected.length < 2 ? [] : selected.flatMap((number) => [...drawing.segment(number).xy]);

// Each is asked again when its `subject` changes. An answer is null after a failure.
const QUESTIONS = [
  {
    route: "pair",
    subject: () => `${selectedPair(state)}`,
    body: () => ({ vertices: pack(Float64Array.from(selectedPair(state))) }),
    changes: (pair) => ({ pair }),
  },
  {
    route: "intersections",
    subject: () => state.drawing.paths,
    body: () => state.drawing.packed(),
    changes: (answer) => ({ result: answer && new Result(answer), row: null }),
  },
];

/** A question waits for its last answer, and is then about the drawing as it is by that time. */
async function ask(question) {
  if (question.busy || question.asked === question.subject()) return;
  Object.assign(question, { busy: true, asked: question.subject() });
  const timer = setTimeout(() => {
    question.late = true;
    showAnswers();
  }, PATIENCE);
  let answer = null;
  try {
    const request = { method: "POST", body: JSON.stringify(question.body()) };
    const response = await fetch(question.route, request);
    question.failure = response.ok ? "" : `No answer: ${await response.text()}.`;
    if (response.ok) answer = await response.json();
  } catch {
    question.failure = "No answer: sweep view has stopped. You can still save the drawing.";
  }
  clearTimeout(timer);
  question.busy = false;
  question.late &&= question.asked !== question.subject();
  update(question.changes(answer));
}

/** The verdict on the two selected segments, and what the reader must know of the answers. */
function showAnswers() {
  const { pair, selected, notice } = state;
  byId("pair").hidden = !pair || selected.length < 2;
  for (const [i, item] of [...byId("cases").children].entries())
    item.ariaCurrent = i + 1 === pair?.case;
  const shared = pair?.shared.map(pointText).join(" to ") || "nothing";
  const figures = Object.entries({ t: pair?.t, u: pair?.u, shared });
  byId("pair-facts").replaceChildren(facts(figures, "figures"));

  const late = QUESTIONS.some((question) => question.late);
  byId("list").ariaBusy = QUESTIONS.some((question) => question.busy);
  document.body.classList.toggle("late", late);
  const messages = [
    QUESTIONS.find((question) => question.failure)?.failure ?? (late && "Waiting for sweep view…"),
    notice,
    editor.history.lost && "This browser cannot keep the drawing across a reload. Save it.",
  ];
  const text = messages.filter(Boolean).join(" ");
  if (byId("status").textContent !== text) byId("status").textContent = text;
}
