// Asks the Python engine. The page itself works out no intersection.
"use strict";

/**
 * A function that asks one kind of question, one at a time. While an answer is awaited, only the
 * newest question is kept. `on.answer(answer, latest)` is told whether a newer one is waiting.
 */
function asker(route, on) {
  let waiting = null;
  let busy = false;

  return async (makeQuestion) => {
    waiting = makeQuestion;
    if (busy) return;
    busy = true;
    while (waiting) {
      const body = JSON.stringify(waiting());
      waiting = null;
      const { answer, failure } = await post(route, body);
      if (failure) on.failure(failure);
      else on.answer(answer, !waiting);
    }
    busy = false;
  };
}

async function post(route, body) {
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(route, { method: "POST", headers, body });
    if (response.ok) return { answer: await response.json() };
    return { failure: `No answer: ${await response.text()}.` };
  } catch {
    return { failure: "No answer: sweep view has stopped. You can still save the drawing." };
  }
}
