// Reading the data that the page holds, and saving files from it.

async function unpacked(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

function save(url, title, extension) {
  const stem = title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 100);
  const link = document.createElement("a");
  link.href = url;
  link.download = `${stem.replace(/^-|-$/g, "") || "report"}.${extension}`;
  link.click();
}
