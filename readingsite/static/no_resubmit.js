// On a page that answered a POST. Back to it would otherwise show the browser's "Confirm Form Resubmission".
history.replaceState(history.state, "", location.href);
