// What is in the picture, by its pixels.
/* global createImageBitmap, OffscreenCanvas */

/** Runs in the page, which can decode a PNG. */
async function decode(base64) {
  const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]));
  const [width, height] = [bitmap.width >> 1, bitmap.height >> 1];
  const context = new OffscreenCanvas(width, height).getContext('2d');
  context.drawImage(bitmap, 0, 0, width, height);
  return JSON.stringify([...context.getImageData(0, 0, width, height).data]);
}

/** The `[red, green, blue]` of a fresh picture at half its size, row by row. */
export async function pixelsOf(visitor, clip) {
  const png = await visitor.looks({ clip });
  const bytes = JSON.parse(await visitor.page.evaluate(decode, png.toString('base64')));
  return Array.from({ length: bytes.length / 4 }, (_, index) => bytes.slice(4 * index, 4 * index + 3));
}

export const isFire = ([red, green, blue]) => red > 200 && green > 90 && red > blue + 90;
export const isBeam = ([red, green, blue]) => red > 190 && red > green + 70 && blue >= green;
export const isFlame = ([red, , blue]) => blue > 150 && blue > red + 45;
