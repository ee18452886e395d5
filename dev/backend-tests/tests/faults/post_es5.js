// Right in a modern engine, but ES5.1 has no Math.trunc.
var plain_decode = e4m3_decode;
e4m3_decode = function (code) { return plain_decode(Math.trunc(code)); };
