// Step through runs that Python has drawn. This only chooses which pieces of HTML to show.
(() => {
  async function unpack(text) {
    const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return JSON.parse(await new Response(stream).text());
  }

  async function start(root) {
    const part = (name) => root.querySelector(`[data-part=${name}]`);
    const menu = root.querySelector("select");
    const slider = root.querySelector("input");
    const buttons = root.querySelectorAll("[data-move]");
    let run;
    let place = 0; // in run.steps, which may leave out some of the run's steps

    const placeOf = (number) => run.steps.findIndex((step) => step.number === number);
    // Each gives the place to go to, which may not exist.
    const moves = {
      first: () => 0,
      last: () => run.steps.length - 1,
      back: () => place - 1,
      next: () => place + 1,
      warp: () => placeOf(run.steps[place]?.nextInWarp),
      finding: () => {
        const stop = run.stops.indexOf(run.steps[place]?.number);
        return placeOf(run.stops[(stop + 1) % run.stops.length]);
      },
    };
    const keys = {
      ArrowLeft: "back", ArrowRight: "next", Home: "first", End: "last", w: "warp", f: "finding",
    };

    function show(wanted) {
      place = wanted;
      const step = run.steps[place];
      const skipped = step ? step.number - (run.steps[place - 1]?.number ?? 0) - 1 : 0;
      part("picture").innerHTML = step ? step.pieces.map((n) => run.pieces[n]).join("") : "";
      part("gap").textContent = `Steps ${step?.number - skipped} to ${step?.number - 1} are left out.`;
      part("gap").hidden = !skipped;
      slider.max = Math.max(run.steps.length, 1);
      slider.value = place + 1;
      slider.disabled = !step;
      slider.setAttribute("aria-valuetext", step ? `Step ${step.number}` : "No steps");
      // A button that is really disabled would lose the focus, and with it the keys.
      for (const button of buttons) {
        button.setAttribute("aria-disabled", !run.steps[moves[button.dataset.move]()]);
      }
    }

    function go(wanted) {
      if (run.steps[wanted]) show(wanted);
    }

    function open(loaded, number) {
      run = loaded;
      part("about").innerHTML = run.about;
      for (const mention of part("about").querySelectorAll("[data-step]")) {
        const button = document.createElement("button");
        button.textContent = mention.textContent;
        button.addEventListener("click", () => {
          go(placeOf(Number(mention.dataset.step)));
          root.scrollIntoView();
        });
        mention.replaceWith(button);
      }
      show(Math.max(placeOf(number ?? run.stops[0]), 0));
    }

    async function choose(index, number) {
      menu.selectedIndex = index;
      const loaded = await unpack(menu.options[index].dataset.run);
      if (menu.selectedIndex === index) open(loaded, number);
    }

    // A browser may have restored an earlier choice, which the picture would not belong to.
    menu.selectedIndex = [...menu.options].findIndex((option) => option.defaultSelected);
    const first = await unpack(menu.selectedOptions[0].dataset.run);
    // A notebook is saved at the step that is in view, which may be one that the copy leaves out.
    const number = Number(root.dataset.opening);
    if (first.steps.length && !first.steps.some((step) => step.number === number)) {
      first.steps.push({ number, pieces: [first.pieces.push(part("picture").innerHTML) - 1] });
      first.steps.sort((a, b) => a.number - b.number);
    }
    open(first, number);

    menu.addEventListener("change", () => choose(menu.selectedIndex));
    slider.addEventListener("input", () => go(slider.value - 1));
    for (const button of buttons) {
      button.addEventListener("click", () => go(moves[button.dataset.move]()));
    }
    root.onkeydown = (event) => {
      const isPlain = !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey);
      if (!isPlain || event.target === menu || !Object.hasOwn(keys, event.key)) return;
      event.preventDefault();
      event.stopPropagation();
      go(moves[keys[event.key]]());
    };
    // Links from elsewhere on the page, such as a list of findings
    for (const link of document.querySelectorAll(`a[href="#${root.id}"][data-step]`)) {
      link.addEventListener("click", () => choose(Number(link.dataset.run), Number(link.dataset.step)));
    }
    root.tabIndex = 0;
    part("still").hidden = true;
    part("controls").hidden = false;
  }

  const explorers = () => [...document.querySelectorAll(".redlab-explorer[data-opening]")];

  // While nothing has the focus, the keys go to the explorer that fills most of the window.
  function forwardKey(event) {
    if (event.target !== document.body || ["Home", "End"].includes(event.key)) return;
    const heightInView = (root) => {
      const { top, bottom } = root.getBoundingClientRect();
      return Math.min(bottom, innerHeight) - Math.max(top, 0);
    };
    const inView = explorers().filter((root) => heightInView(root) > 0);
    inView.sort((a, b) => heightInView(b) - heightInView(a))[0]?.onkeydown?.(event);
  }

  // Each explorer brings this script, and a notebook runs it again whenever an output changes.
  document.addEventListener("keydown", (window.redlabForwardKey ??= forwardKey));
  for (const root of explorers()) {
    if (!root.isStarted) {
      root.isStarted = true;
      start(root);
    }
  }
})();
