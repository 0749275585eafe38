document.addEventListener("click", (click) => {
  if (click.target.closest(".present .is-question")) Reveal.nextFragment();
});

window.MathJax = {
  // The speaker's window lacks the style that hides MathML, and would show each equation twice.
  options: { enableMenu: false, renderActions: { assistiveMml: [] } },
  svg: { scale: 0.95, matchFontHeight: false },
  startup: {
    elements: [".math"],
    // reveal.js hides most slides once it starts, and hidden text cannot be measured.
    pageReady: () =>
      MathJax.startup.defaultPageReady().then(() =>
        Reveal.initialize({
          width: 1280,
          height: 720,
          margin: 0,
          maxScale: 4,
          center: false,
          controls: false,
          hash: true,
          transition: "none",
          plugins: [RevealNotes],
        }),
      ),
  },
};
