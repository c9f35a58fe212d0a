// Says why the scene does not appear. This stands before the payload, so that it runs in a file
// that is cut short, and keeps to ECMAScript 5, so that it runs in any browser.
(function () {
  var status = /** @type {HTMLElement} */ (document.getElementById("message"));
  var TOO_OLD = "This browser is too old to show the scene. Open the file in Chrome or Edge 89, " +
    "Firefox 113, Safari 16.4 or a later version. On an iPhone or iPad, that takes iOS 16.4.";
  var isOld = !("DecompressionStream" in window);
  if (isOld) status.textContent = TOO_OLD;

  window.addEventListener("error", function (event) {
    isOld = isOld || event.error instanceof SyntaxError;
    status.textContent = isOld ? TOO_OLD
      : "The scene cannot be shown: " + (event.error ? event.error.message : event.message);
  });

  // Chromium sends no event when a connection breaks off, so that looks like a slow download.
  var opening = status.textContent;
  var patience = setTimeout(function () {
    if (!isOld)
      status.textContent = "The file has not all arrived yet. If its download has stopped, " +
        "reload the page.";
  }, 5000);

  document.addEventListener("readystatechange", function ended() {
    document.removeEventListener("readystatechange", ended);
    clearTimeout(patience);
    if (!isOld)
      status.textContent = document.getElementById("end") ? opening
        : "This file is incomplete: its download or copy stopped part of the way. Download it " +
          "again, or ask for a new copy.";
  });
})();
