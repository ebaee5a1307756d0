kernel void scale(global float *y, global const float *x, float a)
{
	size_t i = get_global_id(0);
	float v = x[i];
	v = v * a;
	y[i] = v;
}

kernel void relax(global float *y, global const float *x, float a)
{
	size_t i = get_global_id(0);
	float v = y[i];
	for (int k = 0; k < (int)a; k++)
		v += a * (x[i + k] - v);
	y[i] = v;
}
