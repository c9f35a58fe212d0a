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

  document.addEventListener("readystatechange", function () {
    if (!isOld && !document.getElementById("end"))
      status.textContent = "This file is incomplete: its download or copy stopped part of the " +
        "way. Download it again, or ask for a new copy.";
  });
})();
